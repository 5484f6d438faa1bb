/* The nearest values that obey an order: v minimises Σ ω·(v − value)². A direction is 1 or −1. */
#ifndef BASIS_SOLVERS_ISOTONIC_H
#define BASIS_SOLVERS_ISOTONIC_H

#include "linalg/dense.h"
#include "solvers/grid_search.h"

/* For a sequence of values, which lie `step` apart. A weight may be 0, and NULL means ones. */
void isotonic_curve(job *work, double *values, size_t step, const double *weights, size_t count,
                    int direction);

/* For a grid's boxes, which have a row each and a column per output. `directions` has one per
 * input, and 0 for a free one. `penalty` is added to each weight. */
void isotonic_grid(const bin_cut *cuts, size_t depth, const int *directions, dense values,
                   dense weights, double penalty);

#endif
