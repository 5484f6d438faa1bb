#ifndef BASIS_ENSEMBLE_FIT_ERRORS_H
#define BASIS_ENSEMBLE_FIT_ERRORS_H

#include "ensemble/fit_variances.h"
#include "ensemble/side.h"
#include "response/error_model.h"

/* The members' scores for the first of the rows that they were fitted on, in scratch memory. */
dense training_scores(job *work, const training_set *w, const member_sum *sum);

/* For output r of the training set, from its held-out scores and its training scores. The horizon
 * and the kernel_variance are left to the caller. */
error_model fit_error_model(job *work, const fitted_side *side, size_t r, dense trained,
                            const column_variances *variances);

/* For a kernel among the members, with the alpha that it was fitted at. */
kernel_variance fit_kernel_variance(job *work, const training_set *w, const stacked *fitted,
                                    const member *kernel, double alpha, double limit);

#endif
