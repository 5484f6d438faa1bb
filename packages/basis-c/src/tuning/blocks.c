/* For each block, C = K + diag(noise/trust), P = C⁻¹ and A = P·Y. Leaving row i out gives the error
 * A_i / P_ii. The loss is
 *
 *     L = Σ t_i·‖A_i‖² / P_ii²,    ∂L/∂C = 2·P·D·P − P·B·Aᵀ − A·Bᵀ·P,
 *
 * with t = √trust, which steadies the loss under uneven weights, B_i = t_i·A_i / P_ii² and D_ii =
 * t_i·‖A_i‖² / P_ii³. A block of b rows costs about 2·b³ operations and four b × b matrices. One
 * that cannot be factored makes the loss infinite.
 */
#include "tuning/blocks.h"

#include <string.h>

#include "base/parallel.h"
#include "linalg/panels.h"
#include "linalg/triangular.h"
#include "maps/map.h"

enum { PRODUCT_STRIP = 96 };

typedef struct block {
    const size_t *rows;
    dense points;
    dense slopes;  /* of the kernel, with respect to the comparison */
    dense inverse; /* P, and then ∂L/∂C on and above the diagonal */
    dense solved;  /* A */
} block;

typedef struct block_totals {
    double loss, freedom, by_log_noise;
} block_totals;

typedef struct evaluation {
    const block_ridge *ridge;
    block_result *result;
    block_totals *totals;
    dense by_log_scales; /* a row per block */
} evaluation;

static double noise_of(const block_ridge *ridge, const block *b, size_t i) {
    return ridge->noise / ridge->trust[b->rows[i]];
}

/* Writes the upper triangles of K and of its slopes. */
static void fill_kernel(job *work, map_kernel kind, const block *b, dense kernel) {
    const kernels *cpu = kernels_f64();
    unit_shape shape = kernel_shape(kind, 1);
    size_t size = b->points.rows;
    panels packed = panels_scratch(work, cpu, b->points.cols, size);
    double *values = scratch_uninitialised(work, 2 * size, cpu->panel, sizeof *values);
    if (!job_ok(work))
        return;
    double *slopes = shape.curve == CURVE_MATERN ? values + size * cpu->panel : values;
    double slope_factor = shape.curve == CURVE_MATERN ? -shape.gain / 2 : -shape.gain;
    panels_pack(packed, transposed(b->points));
    for (size_t p = 0; p < panels_count(packed); p++) {
        size_t first = p * cpu->panel, cols = panel_cols(packed, p), rows = first + cols;
        cpu->compare(shape.compare, b->points.at, rows, b->points.cols, panel_at(packed, p), values,
                     cpu->panel);
        if (slopes != values) {
            memcpy(slopes, values, rows * cpu->panel * sizeof *values);
            cpu->apply(CURVE_MATERN_SLOPE, shape.gain, slopes, rows * cpu->panel);
        }
        cpu->apply(shape.curve, shape.gain, values, rows * cpu->panel);
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < cols; j++) {
                dense_row(kernel, i)[first + j] = values[i * cpu->panel + j];
                dense_row(b->slopes, i)[first + j] = slope_factor * slopes[i * cpu->panel + j];
            }
    }
}

/* P = VᵀV for the lower triangular V = U⁻ᵀ, skipping its zeros. */
static void multiply_out(job *work, dense lower, dense inverse) {
    for (size_t first = 0; first < lower.rows; first += PRODUCT_STRIP) {
        size_t last = min_size(first + PRODUCT_STRIP, lower.rows);
        dense strip = dense_block(lower, first, 0, last - first, last);
        dense_multiply_upper(work, dense_block(inverse, 0, 0, last, last), 1, transposed(strip),
                             as_is(strip), strip.rows);
    }
}

static bool solve_block(job *work, const block_ridge *ridge, const block *b) {
    size_t size = b->points.rows, outputs = ridge->targets.cols;
    dense factor = dense_scratch(work, size, size + outputs),
          lower = dense_scratch(work, size, size);
    if (!job_ok(work))
        return false;
    for (size_t i = 0; i < size; i++) {
        memcpy(dense_row(b->points, i), dense_row(ridge->points, b->rows[i]),
               b->points.cols * sizeof(double));
        memcpy(dense_row(factor, i) + size, dense_row(ridge->targets, b->rows[i]),
               outputs * sizeof(double));
    }
    fill_kernel(work, ridge->kernel, b, factor);
    for (size_t i = 0; i < size; i++)
        dense_row(factor, i)[i] += noise_of(ridge, b, i);
    if (!cholesky(work, factor))
        return false;
    invert_transposed(work, factor, lower);
    multiply_out(work, lower, b->inverse);
    dense_multiply(work, b->solved, 1, transposed(lower),
                   as_is(dense_block(factor, 0, size, size, outputs)), size);
    return job_ok(work);
}

static void mirror_upper(dense matrix) {
    for (size_t i = 0; i < matrix.rows; i++)
        for (size_t j = i + 1; j < matrix.rows; j++)
            dense_row(matrix, j)[i] = dense_row(matrix, i)[j];
}

static void differentiate_by_kernel(job *work, const block_ridge *ridge, const block *b) {
    const kernels *cpu = kernels_f64();
    dense inverse = b->inverse;
    size_t size = inverse.rows, outputs = b->solved.cols;
    dense weighted = dense_scratch(work, size, outputs), back = dense_scratch(work, size, outputs);
    dense rooted = dense_scratch(work, size, size);
    if (!job_ok(work))
        return;
    mirror_upper(inverse);
    for (size_t i = 0; i < size; i++) {
        const double *solved = dense_row(b->solved, i), precision = dense_row(inverse, i)[i];
        double weight = sqrt(ridge->trust[b->rows[i]]) / (precision * precision);
        cpu->add_scaled(dense_row(weighted, i), weight, solved, outputs);
        cpu->add_scaled(dense_row(rooted, i),
                        sqrt(weight * cpu->dot(solved, solved, outputs) / precision),
                        dense_row(inverse, i), size);
    }
    cpu->multiply(as_is(inverse), weighted.at, weighted.step, size, size, outputs, 1, back.at,
                  back.step);
    dense_clear(inverse);
    dense_multiply_upper(work, inverse, 2, transposed(rooted), as_is(rooted), size);
    dense_multiply_upper(work, inverse, -1, as_is(back), transposed(b->solved), outputs);
    dense_multiply_upper(work, inverse, -1, as_is(b->solved), transposed(back), outputs);
}

/* With Q = ∂L/∂‖v_i − v_j‖², the derivative by v_i is 4·Σ_j Q_ij·(v_i − v_j). */
static void pull_points(job *work, const block *b, dense pulls, dense by_points) {
    dense sums = dense_scratch(work, b->points.rows, b->points.cols);
    if (!sums.at)
        return;
    mirror_upper(pulls);
    for (size_t i = 0; i < pulls.rows; i++) {
        double *row = dense_row(pulls, i), total = row[i] = 0;
        for (size_t j = 0; j < pulls.rows; j++)
            total += row[j];
        row[i] = -total;
    }
    kernels_f64()->multiply(as_is(pulls), b->points.at, b->points.step, pulls.rows, sums.rows,
                            sums.cols, -4, sums.at, sums.step);
    for (size_t i = 0; i < sums.rows; i++)
        memcpy(dense_row(by_points, b->rows[i]), dense_row(sums, i), sums.cols * sizeof(double));
}

static void pull_scales(job *work, const block *b, dense pulls, double *by_log_scales) {
    dense columns = dense_scratch(work, b->points.cols, b->points.rows);
    if (!columns.at)
        return;
    dense_assign(columns, transposed(b->points));
    for (size_t i = 0; i < pulls.rows; i++)
        for (size_t c = 0; c < columns.rows; c++) {
            const double *column = dense_row(columns, c) + i;
            by_log_scales[c] += 2 * kernels_f64()->sum_gaps(dense_row(pulls, i) + i, column,
                                                            column[0], pulls.rows - i);
        }
}

static void differentiate_block(job *work, const evaluation *all, const block *b, size_t index) {
    differentiate_by_kernel(work, all->ridge, b);
    dense pulls = b->inverse;
    for (size_t i = 0; i < pulls.rows; i++) {
        double *row = dense_row(pulls, i);
        all->totals[index].by_log_noise += row[i] * noise_of(all->ridge, b, i);
        for (size_t j = i; j < pulls.rows; j++)
            row[j] *= dense_row(b->slopes, i)[j];
    }
    if (all->ridge->kernel == KERNEL_LAPLACE)
        pull_scales(work, b, pulls, dense_row(all->by_log_scales, index));
    else
        pull_points(work, b, pulls, all->result->by_points);
}

static void evaluate_block(job *worker, void *context, size_t index) {
    const evaluation *all = context;
    const block_ridge *ridge = all->ridge;
    block_totals *totals = &all->totals[index];
    size_t first = part_start(ridge->count, ridge->blocks, index), depth = ridge->points.cols;
    size_t size = part_start(ridge->count, ridge->blocks, index + 1) - first;
    block b = {ridge->order + first, dense_of(scratch_doubles(worker, size, depth), size, depth),
               dense_scratch(worker, size, size), dense_scratch(worker, size, size),
               dense_scratch(worker, size, ridge->targets.cols)};
    scratch_mark mark = scratch_top(worker);
    if (!solve_block(worker, ridge, &b)) {
        totals->loss = INFINITY;
        return;
    }
    scratch_release(worker, mark);
    for (size_t i = 0; i < size; i++) {
        const double *solved = dense_row(b.solved, i), precision = dense_row(b.inverse, i)[i];
        double square = kernels_f64()->dot(solved, solved, b.solved.cols) / (precision * precision);
        totals->loss += sqrt(ridge->trust[b.rows[i]]) * square;
        totals->freedom += 1 - noise_of(ridge, &b, i) * precision;
        if (all->result->squares)
            all->result->squares[b.rows[i]] = square;
    }
    if (all->result->by_points.at)
        differentiate_block(worker, all, &b, index);
}

void block_ridge_evaluate(job *work, const block_ridge *ridge, block_result *result) {
    size_t depth = ridge->points.cols;
    scratch_mark mark = scratch_top(work);
    evaluation all = {ridge, result, scratch_new(work, ridge->blocks, 1, sizeof(block_totals)),
                      dense_scratch(work, ridge->blocks, depth)};
    double size = (double)ridge->count / (double)ridge->blocks;
    parallel_for(work, ridge->blocks,
                 (double)ridge->count * size *
                     (2 * size + 100 + 6 * (double)(depth + ridge->targets.cols)),
                 evaluate_block, &all);
    for (size_t i = 0; i < ridge->blocks && job_ok(work); i++) {
        result->loss += all.totals[i].loss;
        result->freedom += all.totals[i].freedom;
        result->by_log_noise += all.totals[i].by_log_noise;
        if (result->by_points.at)
            kernels_f64()->add_scaled(result->by_points.at, 1, dense_row(all.by_log_scales, i),
                                      depth);
    }
    scratch_release(work, mark);
}
