/* The nearest values that obey an order: v minimises Σ ω·(v − value)². A direction is 1 or −1. */
#ifndef BASIS_LEARNERS_BOOSTING_MONOTONE_GRID_H
#define BASIS_LEARNERS_BOOSTING_MONOTONE_GRID_H

#include "learners/boosting/grid_search.h"
#include "linalg/dense.h"

/* For a grid's boxes, which have a row each and a column per output. `directions` has one per
 * input, and 0 for a free one. `penalty` is added to each weight. */
void isotonic_grid(const bin_cut *cuts, size_t depth, const int *directions, dense values,
                   dense weights, double penalty);

#endif
