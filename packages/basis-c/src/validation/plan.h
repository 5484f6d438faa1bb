/* The validation plan. It deals rows into folds, so that what is held out is new in the way that
 * future rows will be. */
#ifndef BASIS_VALIDATION_PLAN_H
#define BASIS_VALIDATION_PLAN_H

#include "data/dataset.h"
#include "validation/folds.h"

/* Which rows belong together. A zeroed one makes them independent. */
typedef struct grouping {
    const size_t *groups; /* per row, from 0 */
    size_t count;
    bool in_time; /* groups are periods in order, and a fold is a run of them, the latest first */
    bool alike;   /* as in folded.h */
} grouping;

/* Writes the rows' numbers, fold after fold. Enough folds are validated to hold `wanted` rows. The
 * result is in scratch memory. */
folds folds_deal(job *work, const dataset *rows, grouping together, size_t wanted, uint64_t seed,
                 size_t *order);

/* Rearranges `items` by their keys, keeping the order of equals. Returns where each key's run ends,
 * in scratch memory. */
size_t *sort_by_key(job *work, size_t *items, size_t count, const size_t *keys, size_t key_count);

/* The caller's groups, in scratch memory. Refuses a single one. */
grouping given_groups(job *work, const dataset *rows);
/* About `wanted` rows or one of each group, whichever is more. Leaving out one of them is then much
 * like leaving out its group. */
dataset few_of_each_group(job *work, const dataset *rows, grouping together, size_t wanted);

#endif
