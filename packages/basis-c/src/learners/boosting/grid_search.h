/* Finds the cuts of one grid from histograms of the loss's derivatives. */
#ifndef BASIS_LEARNERS_BOOSTING_GRID_SEARCH_H
#define BASIS_LEARNERS_BOOSTING_GRID_SEARCH_H

#include "base/random.h"
#include "learners/boosting/boosting.h"
#include "maps/thresholds.h"

typedef struct bin_cut {
    size_t input, border;
} bin_cut;

typedef struct grid_problem {
    const binned_inputs *inputs;
    const size_t *listed; /* the inputs to try, each of which has a border */
    size_t count, depth;
    const gradient_sum *gradients; /* per row */
    const uint64_t *searched;      /* the set of rows to use */
    double penalty;                /* added to each box's curvature */
    double luck;                   /* scales the noise on the gains */
    const float *draws;            /* 2·MAX_BINS random numbers of unit variance */
} grid_problem;

/* Also writes the box of every row, searched or not, in binned_step(rows) bytes. */
void grid_search(job *work, const grid_problem *on, random_stream *stream, bin_cut *cuts,
                 uint8_t *boxes);

#endif
