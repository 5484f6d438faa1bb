#ifndef BASIS_ENSEMBLE_PERIODS_H
#define BASIS_ENSEMBLE_PERIODS_H

#include "ensemble/workset.h"
#include "maps/effects.h"

/* Per row, for the first output under the effects; both are weighted. */
typedef struct misfit {
    double *residuals, *curvatures;
} misfit;

/* Adds the phase of the clearest cycle in the rows' residuals as a variable, if there is one. */
bool add_period(job *work, workset *w, const effect_sum *effects, misfit left);

#endif
