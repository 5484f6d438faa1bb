#ifndef BASIS_ENSEMBLE_FIT_THRESHOLDS_H
#define BASIS_ENSEMBLE_FIT_THRESHOLDS_H

#include "ensemble/embedding.h"
#include "ensemble/entrant.h"
#include "solvers/boosting.h"

/* In scratch memory. */
binned_inputs bin_points(job *work, dense points);

/* The grids are added to `offsets`, which are scores for every row. */
entrant fit_thresholds(job *work, const folded_targets *on, const coordinates *axes,
                       const binned_inputs *inputs, dense offsets, boosting how);

#endif
