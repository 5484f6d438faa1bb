/* Gross outliers under a robust loss. They hardly move the best constants, but they can be nearly
 * all of the loss, of which the search measures gains and prices complexity in shares. So they
 * must not set the search's units, weigh in its choice of structures, or count in the price. */
#ifndef BASIS_TREE_SEARCH_OUTLIERS_H
#define BASIS_TREE_SEARCH_OUTLIERS_H

#include <math.h>

#include "base/job.h"

/* A target further than `distance` from the centre may be an outlier. It is one if a formula
 * misses it by as much. */
typedef struct fence {
    double centre, distance;
} fence;

/* From the first `rows`. The distance is at least `least`, or 0 if no target lies beyond it. */
fence find_fence(job *work, const double *targets, const double *weights, size_t rows,
                 size_t all_rows, double least);

/* The nearest value within the fence. */
static inline double fenced(fence f, double target) {
    return f.distance > 0 ? fmin(fmax(target, f.centre - f.distance), f.centre + f.distance)
                          : target;
}

/* 1 within the fence. Beyond it, the further off a row is, the less loss it can cause; a law with a
 * long tail is exact under any weights. */
static inline double fence_weight(fence f, double target) {
    double share = f.distance / fabs(target - f.centre);
    return f.distance > 0 && share < 1 ? share * share : 1;
}

#endif
