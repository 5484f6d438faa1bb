/* A least-squares problem in plain numbers, as a kernel is fitted to. */
#ifndef BASIS_LEARNERS_KERNEL_REGRESSION_H
#define BASIS_LEARNERS_KERNEL_REGRESSION_H

#include "maps/effects.h"
#include "training/training_set.h"

/* A view in scratch memory. */
const basis_matrix *regression_matrix(job *work, dense values);
dataset regression_of(job *work, dense points, dense targets, const double *weights);

/* What a kernel is to fit for one of the caller's rows, in the training set's units: y less the
 * trends' `lines`, which may be NULL, or the indicators of its class less their means. Not for log
 * links.
 */
void regression_targets(const training_set *w, const effect_sum *lines, size_t row,
                        double *targets);
/* The factor that gives the weights of all the caller's rows the mean that the training set's have.
 */
double regression_weight_factor(const training_set *w);

static inline bool wants_float32(const training_set *w) {
    return setting_is(w->set, PARAM_PRECISION, PRECISION_FLOAT32);
}

#endif
