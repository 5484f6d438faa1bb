/* Each block's noise is alpha over its rows' trust, and its loss weighs their squared errors by the
 * square root of that trust, which steadies it under uneven weights. A block that cannot be
 * factored makes the loss infinite. kernels/leave_one_out.h has the equations.
 */
#include "tuning/blocks.h"

#include <float.h>
#include <string.h>

#include "base/parallel.h"
#include "maps/map.h"

/* No pivot is below the noise. From here up, float32 leaves a pivot three digits or more. */
static const double LEAST_FLOAT32_NOISE = 1e-3;

typedef struct block_totals {
    double loss, freedom, by_log_noise;
} block_totals;

typedef struct evaluation {
    const block_ridge *ridge;
    block_result *result;
    block_totals *totals;
} evaluation;

static double *gathered(job *work, dense all, const size_t *rows, size_t count) {
    double *values = scratch_uninitialised(work, count, all.cols, sizeof *values);
    for (size_t i = 0; i < count && values; i++)
        memcpy(values + i * all.cols, dense_row(all, rows[i]), all.cols * sizeof *values);
    return values;
}

static void evaluate_block(job *worker, void *context, size_t index) {
    const evaluation *all = context;
    const block_ridge *ridge = all->ridge;
    block_totals *totals = &all->totals[index];
    dense by_points = all->result->by_points;
    size_t first = part_start(ridge->count, ridge->blocks, index), depth = ridge->points.cols;
    size_t size = part_start(ridge->count, ridge->blocks, index + 1) - first;
    const size_t *rows = ridge->order + first;
    double *noises = scratch_doubles(worker, size, 1), *weights = scratch_doubles(worker, size, 1);
    const kernels *cpu = kernels_f32();
    for (size_t i = 0; i < size && job_ok(worker); i++) {
        noises[i] = ridge->noise / ridge->trust[rows[i]];
        weights[i] = sqrt(ridge->trust[rows[i]]);
        if (noises[i] < LEAST_FLOAT32_NOISE || noises[i] > 1 / FLT_EPSILON)
            cpu = kernels_f64();
    }
    unit_shape shape = kernel_shape(ridge->kernel, 1);
    ridge_block block = {shape.compare,
                         shape.curve,
                         shape.gain,
                         size,
                         depth,
                         ridge->targets.cols,
                         gathered(worker, ridge->points, rows, size),
                         gathered(worker, ridge->targets, rows, size),
                         noises,
                         weights,
                         .squares = scratch_doubles(worker, size, 1),
                         .leverages = scratch_doubles(worker, size, 1),
                         .by_points = by_points.at ? scratch_doubles(worker, size, depth) : NULL,
                         .by_noises = scratch_doubles(worker, size, 1)};
    void *space = scratch_uninitialised(worker, ridge_block_rows(&block), ridge_block_step(&block),
                                        cpu->real_size);
    if (!job_ok(worker) || !cpu->leave_one_out(&block, space)) {
        totals->loss = INFINITY;
        return;
    }
    for (size_t i = 0; i < size; i++) {
        totals->loss += weights[i] * block.squares[i];
        totals->freedom += block.leverages[i];
        totals->by_log_noise += block.by_noises[i] * noises[i];
        if (all->result->squares)
            all->result->squares[rows[i]] = block.squares[i];
        if (by_points.at)
            memcpy(dense_row(by_points, rows[i]), block.by_points + i * depth,
                   depth * sizeof(double));
    }
}

void block_ridge_evaluate(job *work, const block_ridge *ridge, block_result *result) {
    scratch_mark mark = scratch_top(work);
    evaluation all = {ridge, result, scratch_new(work, ridge->blocks, 1, sizeof(block_totals))};
    double size = (double)ridge->count / (double)ridge->blocks;
    parallel_for(work, ridge->blocks,
                 (double)ridge->count * size *
                     (size + 50 + 3 * (double)(ridge->points.cols + ridge->targets.cols)),
                 evaluate_block, &all);
    for (size_t i = 0; i < ridge->blocks && job_ok(work); i++) {
        result->loss += all.totals[i].loss;
        result->freedom += all.totals[i].freedom;
        result->by_log_noise += all.totals[i].by_log_noise;
    }
    scratch_release(work, mark);
}
