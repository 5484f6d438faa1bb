#include "validation/plan.h"

#include <string.h>

#include "base/random.h"
#include "validation/sample.h"

/* A fold is usually a fifth of the rows. A small table needs more of its rows to learn from, and a
 * large one is validated well enough on a smaller share. */
enum { USUAL_FOLDS = 5, FEW_ROWS = 200, MANY_ROWS = 1 << 15 };

/* The earliest forecast still has two folds to learn from. */
enum { FORECAST_FOLDS = 3 };

size_t *sort_by_key(job *work, size_t *items, size_t count, const size_t *keys, size_t key_count) {
    size_t *ends = scratch_new(work, key_count + 1, 1, sizeof *ends);
    scratch_mark mark = scratch_top(work);
    size_t *sorted = scratch_uninitialised(work, count, 1, sizeof *sorted);
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < count; i++)
        ends[keys[items[i]] + 1]++;
    for (size_t key = 0; key < key_count; key++)
        ends[key + 1] += ends[key];
    for (size_t i = 0; i < count; i++)
        sorted[ends[keys[items[i]]]++] = items[i];
    for (size_t i = 0; i < count; i++)
        items[i] = sorted[i];
    scratch_release(work, mark);
    return ends;
}

/* In turn, class by class, so that every fold has its share of each. */
static void deal_rows(job *work, const dataset *rows, size_t count, size_t *order,
                      size_t *fold_of) {
    for (size_t i = 0; i < rows->rows; i++)
        fold_of[i] = rows->classes ? dataset_class(rows, i) : 0;
    size_t *by_class = scratch_uninitialised(work, rows->rows, 1, sizeof *by_class);
    for (size_t i = 0; i < rows->rows && by_class; i++)
        by_class[i] = order[i];
    if (!by_class || !sort_by_key(work, by_class, rows->rows, fold_of, rows->outputs))
        return;
    for (size_t i = 0; i < rows->rows; i++)
        fold_of[by_class[i]] = i % count;
}

/* Each group goes to the fold that has the fewest rows so far. */
static void deal_groups(job *work, size_t rows, grouping together, size_t count, uint64_t seed,
                        size_t *order, size_t *fold_of) {
    const size_t *ends = sort_by_key(work, order, rows, together.groups, together.count);
    size_t *turns = scratch_new(work, together.count, 1, sizeof *turns), sizes[MAX_FOLDS] = {0};
    if (!job_ok(work))
        return;
    random_order(&(random_stream){seed}, turns, together.count);
    for (const size_t *group = turns; group < turns + together.count; group++) {
        size_t fold = 0;
        for (size_t f = 1; f < count; f++)
            fold = sizes[f] < sizes[fold] ? f : fold;
        if (together.in_time)
            fold = count - 1 - *group * count / together.count;
        for (size_t i = *group ? ends[*group - 1] : 0; i < ends[*group]; i++, sizes[fold]++)
            fold_of[order[i]] = fold;
    }
}

folds folds_deal(job *work, const dataset *rows, grouping together, size_t wanted, uint64_t seed,
                 size_t *order) {
    size_t total = rows->rows;
    size_t count = total < MIN_ROWS_TO_JUDGE                                      ? 0
                   : !together.in_time && (total < FEW_ROWS || total > MANY_ROWS) ? MAX_FOLDS
                                                                                  : USUAL_FOLDS;
    random_order(&(random_stream){seed}, order, total);
    folds split = {0};
    size_t *groups = together.groups ? scratch_new(work, total, 1, sizeof *groups) : NULL;
    scratch_mark mark = scratch_top(work);
    size_t *fold_of = scratch_new(work, total, 1, sizeof *fold_of);
    if (count == 0 || !job_ok(work))
        return split;
    if (together.groups)
        deal_groups(work, total, together, count, seed, order, fold_of);
    else
        deal_rows(work, rows, count, order, fold_of);
    const size_t *ends = job_ok(work) ? sort_by_key(work, order, total, fold_of, count) : NULL;
    for (size_t f = 0; f < count && ends; f++)
        if (ends[f] > split.start[split.count])
            split.start[++split.count] = ends[f];
    scratch_release(work, mark);
    for (size_t i = 0; i < total && groups; i++)
        groups[i] = together.groups[order[i]];
    split.groups = groups;
    split.group_count = together.count;
    split.alike = together.alike;
    /* Groups differ more than rows do, so a few are a poor guide to the rest. */
    while (split.validated < split.count &&
           (validated_rows(&split) < wanted || (groups && together.count < wanted)))
        split.validated++;
    split.forward = together.in_time;
    if (split.forward)
        split.validated = min_size(FORECAST_FOLDS, split.count / 2 + 1);
    return split;
}

grouping given_groups(job *work, const dataset *rows) {
    size_t *groups = rows->group_count ? scratch_new(work, rows->rows, 1, sizeof *groups) : NULL;
    bool several = false;
    for (size_t i = 0; i < rows->rows && groups; i++)
        several |= (groups[i] = dataset_group(rows, i)) != dataset_group(rows, 0);
    if (groups && !several)
        job_reject(work, "groups has only one group, so none can be held out; give at least 2, or "
                         "leave it out");
    return (grouping){.groups = groups, .count = rows->group_count};
}

dataset few_of_each_group(job *work, const dataset *rows, grouping together, size_t wanted) {
    size_t *taken = scratch_new(work, together.count, 1, sizeof *taken), present = 0, count = 0;
    size_t *chosen = scratch_new(work, rows->rows, 1, sizeof *chosen);
    for (size_t i = 0; i < rows->rows && job_ok(work); i++)
        present += taken[together.groups[i]]++ == 0;
    if (!job_ok(work))
        return *rows;
    memset(taken, 0, together.count * sizeof *taken);
    size_t allowed = together.alike ? 1 : max_size(1, wanted / present);
    for (size_t i = 0; i < rows->rows; i++)
        if (taken[together.groups[i]]++ < allowed)
            chosen[count++] = i;
    return dataset_subset(work, rows, chosen, count, NULL);
}
