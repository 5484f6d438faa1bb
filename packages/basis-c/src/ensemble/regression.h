/* A least-squares problem in plain numbers, as a kernel is fitted to. */
#ifndef BASIS_ENSEMBLE_REGRESSION_H
#define BASIS_ENSEMBLE_REGRESSION_H

#include "ensemble/workset.h"
#include "maps/effects.h"

/* A view in scratch memory. */
const basis_matrix *regression_matrix(job *work, dense values);
dataset regression_of(job *work, dense points, dense targets, const double *weights);

/* What a kernel is to fit for one of the caller's rows, in the workset's units: y less the trends'
 * `lines`, which may be NULL, or the indicators of its class less their means. Not for log links.
 */
void regression_targets(const workset *w, const effect_sum *lines, size_t row, double *targets);
/* The factor that gives the weights of all the caller's rows the mean that the workset's have. */
double regression_weight_factor(const workset *w);

#endif
