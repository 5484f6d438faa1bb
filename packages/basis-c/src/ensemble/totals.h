#ifndef BASIS_ENSEMBLE_TOTALS_H
#define BASIS_ENSEMBLE_TOTALS_H

#include "ensemble/limits.h"
#include "ensemble/weighing.h"

/* Shifts the effects, which are the sum's first member, and the held-out scores, so that the
 * predictions for the training rows add up to their targets. `limits` has each output's. */
void keep_totals(job *work, const training_set *w, const bounds *limits, const member_sum *sum,
                 stacked *fitted);

#endif
