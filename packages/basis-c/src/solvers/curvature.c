/* Class c's block is a ridge system with the row weights h = ω·p_c(1 − p_c), total W and mean μ.
 * Eliminating the intercept gives, for a gradient (g, g₀),
 *
 *     δ = (ZᵀHZ + αI)⁻¹·(g − μ·g₀),    δ₀ = g₀/W − μ·δ.
 *
 * That undoes any scaling or correlation of the features. Once the fit is good, few rows have
 * weight, so each block is built from a sample drawn in proportion to h. With two classes it is
 * Newton's method. Memory is a q × q factor per class, up to a budget beyond which they share one.
 */
#include "solvers/curvature.h"

#include "base/parallel.h"
#include "linalg/triangular.h"
#include "solvers/ridge.h"

static const double FACTOR_BYTES = 0x1p27, VARIANCE_BYTES = 0x1p26;
/* A preconditioner needs few correct digits. */
static const double MAX_ROUNDOFF = 1e-2;

enum { SAMPLE_ROWS_PER_COLUMN = 6, MIN_SAMPLE_ROWS = 512 };

curvature curvature_new(job *work, const feature_map *map, const dataset *rows,
                        const double *centre, double alpha) {
    double classes = (double)rows->outputs, width = (double)map->width;
    bool separate = classes > 2 && classes * width * width * sizeof(double) <= FACTOR_BYTES &&
                    classes * (double)rows->rows * sizeof(float) <= VARIANCE_BYTES;
    size_t groups = separate ? rows->outputs : 1;
    /* With many rows, as many as one more pass would cost. */
    size_t sample_rows = max_size(max_size(MIN_SAMPLE_ROWS, SAMPLE_ROWS_PER_COLUMN * map->width),
                                  min_size(rows->rows / map->width * 8, 1 << 20));
    return (curvature){map,
                       rows,
                       centre,
                       alpha,
                       groups,
                       scratch_new(work, rows->rows, groups, sizeof(float)),
                       min_size(sample_rows, rows->rows),
                       dense_scratch(work, groups * map->width, map->width),
                       dense_scratch(work, groups, map->width + 1)};
}

double curvature_cost(const curvature *blocks) {
    double width = (double)blocks->map->width, rows = (double)blocks->rows->rows;
    double block = (double)blocks->sample_rows * (width + 100) + width * width / 3;
    return (blocks->map->kind->has_landmarks ? 3 : 1) * (double)blocks->groups * block /
           (4 * rows * (double)blocks->rows->outputs);
}

static double row_curvature(const curvature *blocks, size_t row, size_t group) {
    /* Among scores that sum to zero, curvature is k/(k − 1) times a single score's. */
    double classes = (double)blocks->rows->outputs;
    return dataset_weight(blocks->rows, row) * classes / (classes - 1) *
           fmax(blocks->variances[row * blocks->groups + group], 1e-30);
}

/* Rows above a threshold are all taken, and the others evenly, in proportion to their weight. */
static dataset sample_by_curvature(job *work, const curvature *blocks, size_t group) {
    size_t rows = blocks->rows->rows, wanted = blocks->sample_rows, count = 0;
    double threshold = wanted < rows ? INFINITY : 0;
    for (int round = 0; round < 4 && threshold > 0; round++) {
        size_t certain = 0;
        double rest = 0;
        for (size_t row = 0; row < rows; row++) {
            double h = row_curvature(blocks, row, group);
            certain += h >= threshold;
            rest += h >= threshold ? 0 : h;
        }
        if (certain < wanted)
            threshold = rest / (double)(wanted - certain);
    }
    size_t *chosen = scratch_new(work, wanted + 1, 1, sizeof *chosen);
    double *weights = scratch_doubles(work, wanted + 1, 1), owed = 0.5;
    for (size_t row = 0; row < rows && count <= wanted && job_ok(work); row++) {
        double h = row_curvature(blocks, row, group);
        owed += h >= threshold ? 1 : h / threshold;
        if (owed >= 1) {
            owed -= 1;
            chosen[count] = row;
            weights[count++] = fmax(h, threshold);
        }
    }
    dataset sample = dataset_subset(work, blocks->rows, chosen, count, weights);
    sample.outputs = 0;
    return sample;
}

static dense factor_of(const curvature *blocks, size_t group) {
    size_t width = blocks->map->width;
    return dense_block(blocks->factors, group * width, 0, width, width);
}

static void refresh_group(job *work, curvature *blocks, dense whitening, size_t group) {
    size_t width = blocks->map->width;
    scratch_mark mark = scratch_top(work);
    dataset sample = sample_by_curvature(work, blocks, group);
    summary sums = {0};
    ridge_system system =
        ridge_prepare(work, blocks->map, &sample, blocks->alpha, MAX_ROUNDOFF, &sums);
    dense offset = dense_block(blocks->offsets, group, 0, 1, width), factor = system.factor;
    dense raw_offset = whitening.at ? dense_scratch(work, 1, width) : offset;
    for (size_t j = 0; j < width && job_ok(work); j++)
        raw_offset.at[j] = sums.origin[j] - blocks->centre[j] + sums.mean[j];
    if (whitening.at && job_ok(work)) {
        dense_clear(offset);
        dense_multiply(work, offset, 1, as_is(raw_offset), as_is(whitening), width);
    }
    if (whitening.at && !system.whitening.at && job_ok(work)) {
        /* A Gram system is over raw features; both factors are triangular, and so is S·A. */
        for (size_t i = 0; i < width; i++)
            dense_clear(dense_block(factor, i, 0, 1, i));
        dense_clear(factor_of(blocks, group));
        dense_multiply_upper(work, factor_of(blocks, group), 1, as_is(factor), as_is(whitening),
                             width);
    } else if (job_ok(work)) {
        dense_assign(factor_of(blocks, group), as_is(factor));
    }
    offset.at[width] = sums.weight;
    summary_free(&sums);
    scratch_release(work, mark);
}

typedef struct refresh {
    curvature *blocks;
    dense whitening;
} refresh;

static void refresh_task(job *worker, void *context, size_t group) {
    const refresh *all = context;
    refresh_group(worker, all->blocks, all->whitening, group);
}

void curvature_refresh(job *work, curvature *blocks, dense whitening, bool uniform) {
    size_t built = uniform ? 1 : blocks->groups, width = blocks->map->width;
    parallel_for(work, built, (double)(built * blocks->sample_rows) * (double)width * (double)width,
                 refresh_task, &(refresh){blocks, whitening});
    for (size_t group = built; group < blocks->groups && job_ok(work); group++) {
        dense_assign(factor_of(blocks, group), as_is(factor_of(blocks, 0)));
        dense_assign(dense_block(blocks->offsets, group, 0, 1, width + 1), as_is(blocks->offsets));
    }
}

static void remove_class_means(dense values) {
    for (size_t j = 0; j < values.cols; j++) {
        double mean = 0;
        for (size_t c = 0; c < values.rows; c++)
            mean += dense_row(values, c)[j] / (double)values.rows;
        for (size_t c = 0; c < values.rows; c++)
            dense_row(values, c)[j] -= mean;
    }
}

void curvature_solve(const curvature *blocks, dense gradient) {
    const kernels *cpu = kernels_f64();
    size_t width = blocks->map->width, members = gradient.rows / blocks->groups;
    remove_class_means(gradient);
    for (size_t group = 0; group < blocks->groups; group++) {
        const double *offset = dense_row(blocks->offsets, group);
        dense rows = dense_block(gradient, group * members, 0, members, width);
        for (size_t c = 0; c < members; c++)
            cpu->add_scaled(dense_row(rows, c), -dense_row(rows, c)[width], offset, width);
        solve_rows_transposed(factor_of(blocks, group), rows);
        solve_rows(factor_of(blocks, group), rows);
        for (size_t c = 0; c < members; c++) {
            double *row = dense_row(rows, c);
            row[width] = row[width] / offset[width] - cpu->dot(offset, row, width);
        }
    }
    remove_class_means(gradient);
}
