/* Gross outliers under a robust loss. They hardly move the best constants, but they can be nearly
 * all of the loss, of which the search measures gains and prices complexity in shares. So they
 * must not set the search's units, weigh in its choice of structures, or count in the price. */
#ifndef BASIS_TREE_SEARCH_OUTLIERS_H
#define BASIS_TREE_SEARCH_OUTLIERS_H

#include <math.h>

#include "base/job.h"

/* A target further than `distance` from the centre may be an outlier. It is one if a formula
 * misses it by as much. */
typedef struct outlier_limit {
    double centre, distance;
} outlier_limit;

/* From the first `rows`. The distance is at least `least`, or 0 if no target lies beyond it. */
outlier_limit find_outlier_limit(job *work, const double *targets, const double *weights,
                                 size_t rows, size_t all_rows, double least);

/* The nearest value within the limit. */
static inline double clip_outlier(outlier_limit limit, double target) {
    return limit.distance > 0
               ? fmin(fmax(target, limit.centre - limit.distance), limit.centre + limit.distance)
               : target;
}

/* 1 within the limit. Beyond it, the further off a row is, the less loss it can cause; a law with a
 * long tail is exact under any weights. */
static inline double outlier_weight(outlier_limit limit, double target) {
    double share = limit.distance / fabs(target - limit.centre);
    return limit.distance > 0 && share < 1 ? share * share : 1;
}

#endif
