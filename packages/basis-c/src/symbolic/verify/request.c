#include "symbolic/verify/request.h"

#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/verify/features.h"

enum {
    DEFAULT_EFFORT = 50000,
    MOST_EFFORT = 10000000,
    MOST_CHECKS = 1000,
    MOST_REPORTED_BOUNDS = 1000000 /* checks × features */
};

static const char *const VERDICTS[] = {"proved", "unknown", "unsupported", "counterexample"};

/* `steps` tunes the sampling of wlearn-sym's verifier. A proof covers any number of them. */
static const struct check_kind {
    const char *name;
    verdict (*run)(inquiry *);
    const char *keys[10];
} KINDS[] = {
    {"domain", check_domain, {"kind", "bounds", "effort", "points"}},
    {"range", check_range, {"kind", "low", "high", "tolerance", "bounds", "effort", "points"}},
    {"monotonicity",
     check_monotonicity,
     {"kind", "feature", "direction", "tolerance", "bounds", "effort", "points", "steps"}},
    {"equivalence",
     check_equivalence,
     {"kind", "other", "tolerance", "bounds", "effort", "points"}},
};

typedef struct request {
    writer *out;
    bool for_solver;
    const subject *formula;
    feature_options features;
    size_t effort, reported_bounds;
} request;

static void refuse_other_keys(job *work, const entry *object, const char *owner,
                              const char *const *keys) {
    FOR_EACH_ENTRY(member, object) {
        phrase allowed = {""};
        const char *const *key = keys;
        for (; *key && strcmp(*key, member->key) != 0; key++)
            phrase_append(&allowed, "%s", *key);
        if (!*key)
            job_reject(work, "%s has no option %s; it takes %s", owner,
                       phrase_quoted(member->key, "'").text, allowed.text);
    }
}

static size_t read_effort(job *work, const entry *object, size_t absent) {
    const entry *effort = entry_member(object, "effort");
    return effort ? verify_read_count(work, effort, "effort", 1, MOST_EFFORT) : absent;
}

static double read_limit(job *work, const entry *given, const char *key, double open) {
    const entry *value = entry_member(given, key);
    double limit = value ? entry_number(value) : open;
    if (!isfinite(limit) && limit != open)
        verify_reject(work, key, "a number", value);
    return limit;
}

static void read_claim(inquiry *check, const entry *given) {
    job *work = check->work;
    const entry *tolerance = entry_member(given, "tolerance"),
                *direction = entry_member(given, "direction");
    check->limits = (interval){read_limit(work, given, "low", -INFINITY),
                               read_limit(work, given, "high", INFINITY)};
    if (check->limits.low > check->limits.high)
        job_reject(work, "range: low %.15g is above high %.15g", check->limits.low,
                   check->limits.high);
    check->tolerance = entry_number(tolerance);
    if (tolerance && !(check->tolerance >= 0 && isfinite(check->tolerance)))
        verify_reject(work, "tolerance", "a finite number, at least 0", tolerance);
    check->direction = !direction || entry_is_text(direction, "increasing") ? 1
                       : entry_is_text(direction, "decreasing") ? -1
                                                                : entry_number(direction);
    if (fabs(check->direction) != 1)
        verify_reject(work, "direction", "one of 'increasing', 'decreasing', 1, -1", direction);
}

/* False if the check is unsupported, or the job has failed. */
static bool read_check(request *asked, const struct check_kind *kind, const entry *given,
                       inquiry *check) {
    job *work = check->work;
    if (!kind) {
        check->reason = "the checks are domain, range, monotonicity and equivalence";
        return false;
    }
    refuse_other_keys(work, given, kind->name, kind->keys);
    read_claim(check, given);
    check->effort = (long)read_effort(work, given, asked->effort);
    if (kind->run == check_equivalence)
        check->other = subject_read(work, entry_member(given, "other"), "other");
    if (!job_ok(work))
        return false;
    if (check->formula->type == SUBJECT_UNSUPPORTED ||
        (check->other && check->other->type == SUBJECT_UNSUPPORTED)) {
        check->reason = "a formula's kind is neither a tree's nor a family's";
        return false;
    }
    feature_options features = asked->features;
    const entry *feature = entry_member(given, "feature"), *points = entry_member(given, "points");
    if (entry_member(given, "bounds"))
        features.bounds = entry_member(given, "bounds");
    /* If nothing states the number of features, the one asked about exists. */
    if (entry_number(feature) >= 0 && entry_number(feature) < VERIFY_MAX_FEATURES)
        check->feature = (size_t)feature->number;
    features_read(check, features);
    if (job_ok(work) && kind->run == check_monotonicity)
        check->feature = features_find(check, features, feature);
    if (points)
        features_read_points(check, points);
    return job_ok(work);
}

static verdict answer(const struct check_kind *kind, inquiry *check) {
    inquiry_begin(check);
    bool defined = kind->run == check_domain || inquiry_is_defined(check);
    check->for_solver &= defined;
    verdict status = kind->run(check);
    if (!defined && status != COUNTEREXAMPLE) {
        status = UNKNOWN;
        check->reason = "a formula may be undefined, or overflow, within the bounds";
    }
    if (status == UNKNOWN && !check->reason)
        check->reason =
            "neither proved nor refuted: the effort ran out, or the claim is too close to call";
    json_text(check->out, "method", check->method);
    inquiry_write_box(check, "bounds", check->bounds, check->features);
    return status;
}

/* Unless `answering`, the check is only read. */
static verdict take_check(request *asked, const entry *given, bool answering) {
    writer *out = asked->out;
    job *work = out->work;
    const entry *name = given->type == BASIS_OBJECT ? entry_member(given, "kind") : given;
    if (!entry_is(name, BASIS_TEXT))
        verify_reject(work, "a check", "a name, or an object with that name as its kind", name);
    scratch_mark mark = scratch_top(work);
    inquiry *check = scratch_new(work, 1, 1, sizeof *check);
    if (!check)
        return UNKNOWN;
    check->work = work;
    check->out = out;
    check->for_solver = asked->for_solver;
    check->formula = asked->formula;
    const struct check_kind *kind = NULL;
    for (size_t k = 0; k < COUNT_OF(KINDS); k++)
        if (entry_is_text(name, KINDS[k].name))
            kind = &KINDS[k];
    bool supported = read_check(asked, kind, given, check);
    verdict status = UNSUPPORTED;
    if (answering) {
        json_raw(out, NULL, "{");
        json_text(out, "check", name->text);
        if (supported)
            status = answer(kind, check);
        json_text(out, "status", VERDICTS[status]);
        if (check->reason)
            json_text(out, "reason", check->reason);
        write_text(out, "}");
    } else if ((asked->reported_bounds += check->features) > MOST_REPORTED_BOUNDS)
        job_reject(work, "checks times features must be at most %d", MOST_REPORTED_BOUNDS);
    scratch_release(work, mark);
    return status;
}

static const entry *either_member(job *work, const entry *object, const char *snake,
                                  const char *camel) {
    const entry *first = entry_member(object, snake), *second = entry_member(object, camel);
    if (first && second)
        job_reject(work, "give %s or %s, not both", snake, camel);
    return first ? first : second;
}

/* Returns the list of checks. */
static const entry *read_options(request *asked, const entry *options) {
    static const char *const KEYS[] = {"checks",    "bounds",        "effort",       "n_features",
                                       "nFeatures", "feature_names", "featureNames", NULL};
    static const entry DEFAULT_CHECKS[] = {{.type = BASIS_LIST, .children = 1, .span = 2},
                                           {.type = BASIS_TEXT, .text = "domain", .span = 1}};
    job *work = asked->out->work;
    const entry *checks = entry_member(options, "checks");
    if (entry_is(options, BASIS_OBJECT))
        refuse_other_keys(work, options, "verify", KEYS);
    else if (entry_is(options, BASIS_LIST))
        checks = options;
    else
        verify_reject(work, "the options", "an object, or a list of checks", options);
    asked->effort = read_effort(work, options, DEFAULT_EFFORT);
    asked->features =
        (feature_options){either_member(work, options, "n_features", "nFeatures"),
                          either_member(work, options, "feature_names", "featureNames"),
                          entry_member(options, "bounds")};
    if (checks && (checks->type != BASIS_LIST || !checks->children))
        verify_reject(work, "checks", "a list of at least one check", checks);
    else if (checks && checks->children > MOST_CHECKS)
        job_reject(work, "checks must hold at most %d; got %zu", MOST_CHECKS, checks->children);
    return checks ? checks : DEFAULT_CHECKS;
}

static const entry *root_of(const basis_document *document) {
    return document && document->count && !document->depth ? document->entries : NULL;
}

void verify_request(writer *out, const basis_document *formula, const basis_document *options,
                    bool for_solver) {
    job *work = out->work;
    request asked = {out, for_solver, .formula = subject_read(work, root_of(formula), "formula")};
    const entry *checks = read_options(&asked, root_of(options));
    /* A mistake in the last check is reported before the first is worked on. */
    FOR_EACH_ENTRY(given, checks) {
        take_check(&asked, given, false);
    }
    if (!job_ok(work))
        return;
    verdict overall = PROVED;
    job_stage(work, "verifying", (double)checks->children);
    write_text(out, "{\"results\":[");
    FOR_EACH_ENTRY(given, checks) {
        verdict status = take_check(&asked, given, true);
        overall = status > overall ? status : overall;
        job_count_rows(work, 1);
    }
    write_text(out, "]");
    json_text(out, "status", VERDICTS[overall]);
    write_text(out, "}");
    job_stage(work, NULL, 0);
}
