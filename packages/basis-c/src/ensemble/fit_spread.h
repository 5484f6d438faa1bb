#ifndef BASIS_ENSEMBLE_FIT_SPREAD_H
#define BASIS_ENSEMBLE_FIT_SPREAD_H

#include "ensemble/fit_doubts.h"
#include "ensemble/weighing.h"
#include "members/spread.h"

/* The members' scores for the first of the rows that they were fitted on, in scratch memory. */
dense training_scores(job *work, const workset *w, const member_sum *sum);

/* For output r of the workset, from its held-out scores and its training scores. The horizon and
 * the remoteness are left to the caller. */
error_spread fit_spread(job *work, const workset *w, size_t r, const weighed *fitted, dense trained,
                        const doubts *doubt);

/* For a kernel among the members, with the alpha that it was fitted at. */
remoteness fit_remoteness(job *work, const workset *w, const weighed *fitted, const member *kernel,
                          double alpha, double limit);

#endif
