/* Isotonic regression: the monotone v that minimises Σ ω·(v − value)². */
#ifndef BASIS_LINALG_ISOTONIC_H
#define BASIS_LINALG_ISOTONIC_H

#include "base/memory.h"

/* In place, for values that lie `step` apart. The direction is 1 or −1. A weight may be 0, and NULL
 * means ones. */
void isotonic_curve(job *work, double *values, size_t step, const double *weights, size_t count,
                    int direction);

#endif
