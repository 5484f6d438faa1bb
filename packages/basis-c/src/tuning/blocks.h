/* Exact kernel ridge on independent blocks of rows: a cheap stand-in for the final model, whose
 * leave-one-out error has a gradient with respect to the metric.
 */
#ifndef BASIS_TUNING_BLOCKS_H
#define BASIS_TUNING_BLOCKS_H

#include "linalg/dense.h"
#include "params/params.h"

typedef struct block_ridge {
    map_kernel kernel; /* with gamma 1: the points carry the scale */
    double noise;      /* alpha, for a row of trust 1 */
    dense points, targets;
    const double *trust;
    /* Block b is the part_start run b of `order`, which lists the first `count` rows above. */
    const size_t *order;
    size_t count, blocks;
} block_ridge;

typedef struct block_result {
    double loss;    /* the weighted sum of squared leave-one-out errors */
    double freedom; /* the effective number of coefficients */
    /* Derivatives of the loss. */
    double by_log_noise;
    dense by_points;
    double *squares; /* each row's squared error */
} block_result;

/* The result starts zeroed; those of its arrays that the caller has provided are filled. */
void block_ridge_evaluate(job *work, const block_ridge *ridge, block_result *result);

#endif
