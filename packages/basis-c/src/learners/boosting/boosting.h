/* Fits a sum of partitions, one at a time, until held-out rows gain no more. A partition cuts the
 * rows into cells and has a value in each. How it cuts them is left to the caller. */
#ifndef BASIS_LEARNERS_BOOSTING_BOOSTING_H
#define BASIS_LEARNERS_BOOSTING_BOOSTING_H

#include "base/random.h"
#include "learners/boosting/bins.h"

/* A tree holds every output in each of its many leaves, so more outputs are left to the grids. */
enum { MAX_TREE_OUTPUTS = 64 };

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

/* What the search for one partition sees. */
typedef struct boosting_step {
    size_t fold; /* whose inputs these are; the one after the validated folds has all rows */
    const binned_inputs *inputs;
    const uint64_t
        *searched; /* a random part of the rows that this fold is fitted on, a bit for each */
    /* For each row, the gradients of the outputs or of a few random combinations of them. */
    const gradient_sum *gradients;
    size_t channels;
    double penalty; /* added to each cell's curvature, in the gradients' units */
    random_stream *stream;
} boosting_step;

typedef struct boosting {
    size_t cells, max_count; /* at most 256 cells in each partition */
    double rate;             /* the share of each partition's Newton step that is taken */

    size_t least_rows; /* a cell with fewer counts as empty; 0 if the search sees to that */
    size_t max_channels;
    double searched_share;
    size_t max_searched_rows;
    size_t shape_size; /* the bytes that describe one partition's cuts */
    const void *context;
    /* Describes a partition in the zeroed `shape`, and writes every row's cell, searched or not, in
     * binned_step(rows) bytes. */
    void (*search)(job *worker, const void *context, const boosting_step *step, void *shape,
                   uint8_t *cells);
    /* Makes the cells' values obey the inputs' directions, if they have any. */
    void (*constrain)(const void *context, const void *shape, const int *directions, dense values,
                      dense weights, double penalty);
} boosting;

/* In scratch memory. */
typedef struct boosted {
    size_t count;
    const binned_inputs *inputs; /* whose bins the shapes refer to */
    char *shapes;
    int8_t *values; /* count × cells × outputs */
    double *steps;  /* per partition: what a value of 1 stands for */
} boosted;

/* `inputs` is from bin_encoding. The sum adds to the scores `offsets`, and so do the validated
 * rows' held-out scores. */
boosted boosting_solve(job *work, const binned_inputs *inputs, const folded_targets *on,
                       dense offsets, const boosting *how, dense held_out);

#endif
