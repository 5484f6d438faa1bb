/* Finds the cuts of one grid from histograms of the loss's derivatives. */
#ifndef BASIS_SOLVERS_GRID_SEARCH_H
#define BASIS_SOLVERS_GRID_SEARCH_H

#include "base/random.h"
#include "maps/thresholds.h"

enum { MAX_BINS = 256 };

/* A value's bin is the number of its input's borders that lie below it. */
typedef struct binned_inputs {
    size_t rows, count;
    uint8_t *bins; /* count × rows */
    size_t *border_counts;
    dense borders;         /* a row per input */
    const int *directions; /* per input: 1 or −1 if grids must be monotone in it; or NULL */
} binned_inputs;

typedef struct row_slope {
    uint32_t row;
    float residual, curvature;
} row_slope;

typedef struct bin_cut {
    size_t input, border;
} bin_cut;

/* Each input that is listed must have a border. `penalty` is added to each box's curvature, and
 * `luck` scales the noise on the gains. */
void grid_search(job *work, const binned_inputs *inputs, const size_t *listed, size_t count,
                 const row_slope *rows, size_t row_count, double penalty, size_t depth, double luck,
                 random_stream *stream, bin_cut *cuts);

#endif
