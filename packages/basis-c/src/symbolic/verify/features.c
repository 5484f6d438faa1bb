#include "symbolic/verify/features.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"

#define NAMES CALLERS_NAME("feature_names", "featureNames")

enum { MOST_POINTS = 1000 };

/* For unguarded trees. The width of a box must not overflow. */
static const double LARGEST_BOUND = 1e300;

static void agree_on_count(inquiry *check, const char *name, size_t count) {
    if (!check->features)
        check->features = count;
    if (!count || count > VERIFY_MAX_FEATURES)
        job_reject(check->work, "%s must have 1 to %d features; got %zu", name, VERIFY_MAX_FEATURES,
                   count);
    else if (count != check->features)
        job_reject(check->work, "%s has %zu features, but %zu are expected", name, count,
                   check->features);
}

static void count_features(inquiry *check, feature_options given) {
    job *work = check->work;
    const subject *formula = check->formula, *other = check->other ? check->other : formula;
    if (given.count)
        check->features = verify_read_count(
            work, given.count, CALLERS_NAME("n_features", "nFeatures"), 1, VERIFY_MAX_FEATURES);
    if (formula->states_inputs)
        agree_on_count(check, "the formula", formula->inputs);
    if (other->states_inputs)
        agree_on_count(check, "other", other->inputs);
    if (entry_is(given.names, BASIS_LIST)) {
        agree_on_count(check, NAMES, given.names->children);
        FOR_EACH_ENTRY(name, given.names) {
            if (name->type != BASIS_TEXT)
                verify_reject(work, NAMES, "a list of texts", name);
        }
    } else if (given.names)
        verify_reject(work, NAMES, "a list of texts", given.names);
    if (entry_is(given.bounds, BASIS_LIST))
        agree_on_count(check, "bounds", given.bounds->children);
    size_t needed = max_size(formula->inputs, other->inputs);
    if (!check->features)
        check->features = max_size(max_size(needed, check->feature + 1), 1);
    if (needed > check->features)
        job_reject(
            work,
            "a formula reads feature %zu, but bounds or the feature count allow only %zu features",
            needed - 1, check->features);
}

static int by_text(const void *a, const void *b) {
    return strcmp((*(const entry *const *)a)->text, (*(const entry *const *)b)->text);
}

static void sort_names(inquiry *check, const entry *names) {
    check->names = scratch_new(check->work, check->features, 1, sizeof *check->names);
    if (!check->names)
        return;
    for (size_t feature = 0; feature < check->features; feature++)
        check->names[feature] = names + 1 + feature;
    qsort(check->names, check->features, sizeof *check->names, by_text);
}

static size_t find_name(const inquiry *check, feature_options given, const char *name) {
    size_t count = given.names ? check->features : 0, at = 0;
    for (size_t end = count; at < end;) {
        size_t middle = (at + end) / 2;
        if (strcmp(check->names[middle]->text, name) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    if (at == count || !entry_is_text(check->names[at], name))
        return job_reject(check->work, "no feature is named %s%s", phrase_quoted(name, "'").text,
                          given.names ? "" : ": the features have no names, so give positions");
    if (at + 1 < count && entry_is_text(check->names[at + 1], name))
        job_reject(check->work, "several features are named %s", phrase_quoted(name, "'").text);
    return (size_t)(check->names[at] - (given.names + 1));
}

size_t features_find(const inquiry *check, feature_options given, const entry *feature) {
    if (entry_is(feature, BASIS_TEXT))
        return find_name(check, given, feature->text);
    if (!feature && check->features == 1)
        return 0;
    return verify_read_count(check->work, feature, "feature", 0, check->features - 1);
}

/* An end that is null or infinite stays as it is in `side`, unless the other end lies beyond. */
static void read_side(job *work, const entry *pair, size_t feature, double limit, interval *side) {
    if (pair->type != BASIS_LIST || pair->children != 2 || pair->span != 3) {
        job_reject(
            work, "bounds must hold a [low, high] pair per feature; feature %zu has %s", feature,
            pair->type == BASIS_LIST ? "another list" : phrase_of_value(entry_as_param(pair)).text);
        return;
    }
    double ends[2];
    for (int end = 0; end < 2; end++) {
        const entry *value = pair + 1 + end;
        double open = end ? INFINITY : -INFINITY;
        ends[end] = value->type == BASIS_NULL ? open : entry_number(value);
        if (ends[end] != open && !(fabs(ends[end]) <= limit))
            job_reject(
                work,
                "bounds of feature %zu: %s must be a number up to %s in size, or open; got %s",
                feature, end ? "high" : "low", limit == FLT_MAX ? "3.4e38" : "1e300",
                phrase_of_value(entry_as_param(value)).text);
    }
    if (ends[0] > ends[1])
        job_reject(work, "bounds of feature %zu: low %.15g is above high %.15g", feature, ends[0],
                   ends[1]);
    *side = (interval){isinf(ends[0]) ? lesser(side->low, ends[1]) : ends[0],
                       isinf(ends[1]) ? greater(side->high, ends[0]) : ends[1]};
}

void features_read(inquiry *check, feature_options given) {
    job *work = check->work;
    count_features(check, given);
    interval *bounds = scratch_new(work, check->features, 1, sizeof *bounds);
    check->point = scratch_doubles(work, check->features, 1);
    check->bounds = bounds;
    check->bounded = given.bounds != NULL;
    bool named = entry_is(given.bounds, BASIS_OBJECT);
    if (given.bounds && !named && given.bounds->type != BASIS_LIST)
        verify_reject(work, "bounds", "a [low, high] pair per feature", given.bounds);
    if (given.names && job_ok(work))
        sort_names(check, given.names);
    if (!job_ok(work))
        return;
    /* A guarded tree saturates a larger input, and a family refuses one. */
    bool unguarded = subject_is_unguarded(check->formula) || subject_is_unguarded(check->other);
    double limit = unguarded && !inquiry_has_family(check) ? LARGEST_BOUND : FLT_MAX;
    double largest = unguarded || inquiry_has_family(check) ? limit : TREE_LIMIT;
    for (size_t feature = 0; feature < check->features; feature++)
        bounds[feature] = (interval){-largest, largest};
    size_t position = 0;
    if (given.bounds)
        FOR_EACH_ENTRY(pair, given.bounds) {
            size_t feature = named ? find_name(check, given, pair->key) : position++;
            read_side(work, pair, feature, limit, &bounds[feature]);
        }
}

void features_read_points(inquiry *check, const entry *points) {
    bool valid = points->type == BASIS_LIST && points->children <= MOST_POINTS;
    FOR_EACH_ENTRY(point, points) {
        valid = valid && point->type == BASIS_LIST && point->children == check->features;
        FOR_EACH_ENTRY(value, point) {
            valid = valid && isfinite(entry_number(value));
        }
    }
    if (!valid)
        job_reject(check->work, "points must be a list of at most %d lists of %zu finite numbers",
                   MOST_POINTS, check->features);
    check->points = points;
}
