#ifndef BASIS_ENSEMBLE_PERIODS_H
#define BASIS_ENSEMBLE_PERIODS_H

#include "maps/effects.h"
#include "training/training_set.h"

/* Per row, for the first output under the effects; both are weighted. */
typedef struct misfit {
    double *residuals, *curvatures;
} misfit;

/* Adds the phase of the clearest cycle in the rows' residuals as a variable, if there is one. */
bool add_period(job *work, training_set *w, const effect_sum *effects, misfit left);

#endif
