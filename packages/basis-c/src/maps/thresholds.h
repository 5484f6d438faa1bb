/* A sum of grids. A grid cuts a few inputs at a threshold each, and has a value in each of the
 * boxes that result: it is an oblivious tree, and its basis functions are the boxes' indicators. */
#ifndef BASIS_MAPS_THRESHOLDS_H
#define BASIS_MAPS_THRESHOLDS_H

#include "linalg/dense.h"

enum { MAX_CUTS = 6 };

/* Cut i of a grid sets bit i of the box if the input is above the threshold. */
typedef struct cut {
    uint32_t input;
    double threshold;
} cut;

typedef struct thresholds {
    size_t grids, depth, outputs;
    cut *cuts;      /* grids × depth */
    int8_t *values; /* grids × 2^depth × outputs */
    double *steps;  /* per grid: what a value of 1 stands for */
    double *gains;  /* per output: a factor on the whole sum, 1 at first */
} thresholds;

static inline size_t grid_box(const cut *cuts, size_t depth, const double *inputs) {
    size_t box = 0;
    for (size_t level = 0; level < depth; level++)
        box |= (size_t)(inputs[cuts[level].input] > cuts[level].threshold) << level;
    return box;
}

thresholds thresholds_new(job *work, size_t grids, size_t depth, size_t outputs);
void thresholds_free(thresholds *sum);

#endif
