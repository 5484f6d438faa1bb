/* Finds the cuts of one grid from histograms of the loss's derivatives. */
#ifndef BASIS_LEARNERS_BOOSTING_GRID_SEARCH_H
#define BASIS_LEARNERS_BOOSTING_GRID_SEARCH_H

#include "base/random.h"
#include "maps/thresholds.h"

/* A set of rows has a bit for each, in words of 64. */
enum { MAX_BINS = 256, WORD_ROWS = 64 };

static inline size_t binned_step(size_t rows) {
    return round_up(rows, WORD_ROWS);
}

/* A value's bin is the number of its input's borders that lie below it. */
typedef struct binned_inputs {
    size_t rows, count;
    uint8_t *bins; /* count × binned_step(rows) */
    size_t *border_counts;
    dense borders;         /* a row per input */
    const int *directions; /* per input: 1 or −1 if grids must be monotone in it; or NULL */
} binned_inputs;

/* A residual and a curvature as whole numbers, which one addition sums. Neither sum may reach 2³¹.
 */
typedef uint64_t gradient_sum;

static inline gradient_sum gradient_of(double residual, double curvature) {
    /* Adding this rounds to a whole number, which then sits in the low bits. */
    union {
        double value;
        uint64_t bits;
    } high = {residual + 0x1.8p52}, low = {curvature + 0x1.8p52};
    return high.bits << 32 | (low.bits & UINT32_MAX);
}

static inline double gradient_residual(gradient_sum sum) {
    return (int32_t)(sum >> 32);
}

static inline double gradient_curvature(gradient_sum sum) {
    return (int32_t)sum;
}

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
