/* The quantiles that a new row's error will have, from a sample of held-out ones. */
#ifndef BASIS_VALIDATION_CONFORMAL_H
#define BASIS_VALIDATION_CONFORMAL_H

#include "base/order.h"

/* After order_values. The k-th of n errors stands for the probability k/(n + 1), as in conformal
 * prediction, where `redundancy` rows count as one. Beyond the sample, the tails are exponential,
 * at the rate of the outer tenth. */
double conformal_quantile(const weighted_value *sorted, size_t count, double redundancy,
                          double probability);

#endif
