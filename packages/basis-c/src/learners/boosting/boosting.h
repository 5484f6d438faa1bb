/* Fits a sum of grids, one at a time, until held-out rows gain no more. */
#ifndef BASIS_LEARNERS_BOOSTING_BOOSTING_H
#define BASIS_LEARNERS_BOOSTING_BOOSTING_H

#include "learners/boosting/grid_search.h"
#include "maps/thresholds.h"
#include "validation/folds.h"

typedef struct boosting {
    size_t depth, max_grids;
    double rate; /* the share of each grid's Newton step that is taken */
} boosting;

/* Starts from the scores `offsets`. `held_out` gets the
 * validated rows' scores, from the folds that lack them. It needs folds. */
thresholds boosting_solve(job *work, const binned_inputs *inputs, const folded_targets *on,
                          dense offsets, boosting how, dense held_out);

#endif
