/* The quantiles that a new row's error will have, from a sample of held-out ones. */
#ifndef BASIS_VALIDATION_CONFORMAL_H
#define BASIS_VALIDATION_CONFORMAL_H

#include "base/order.h"
#include "linalg/dense.h"

/* After order_values. The k-th of n errors stands for the probability k/(n + 1), as in conformal
 * prediction, where `redundancy` rows count as one. Beyond the sample, the tails are exponential,
 * at the rate of the outer tenth. */
double conformal_quantile(const weighted_value *sorted, size_t count, double redundancy,
                          double probability);

/* Per output, at the levels 1 − (1 − i/32)², which crowd where coverage is usually asked for. */
enum { QUANTILE_COUNT = 33 };

/* From rows × outputs errors and a weight per row. NULL if they are too few or too large. */
double *error_quantiles_new(job *work, dense errors, const double *weights);
/* The size within which that share of the errors lies. */
double error_size_at(const double *quantiles, double coverage);

/* Whether they are there, finite and in order. */
bool error_quantiles_are_valid(const double *quantiles, size_t outputs);

#endif
