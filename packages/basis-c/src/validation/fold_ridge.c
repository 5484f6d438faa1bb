/* Each validated fold has its own summary (W_f, μ_f, G_f), so the other rows' is a subtraction:
 *
 *     G = G_all − G_f − W_all·W_f/(W_all − W_f)·(μ_f − μ_all)(μ_f − μ_all)ᵀ,
 *
 * and (G + α·(K + jitter·I))·c = ZᵀΩY costs one Cholesky factor. The jitter covers the rounding of
 * G. Memory is an m × m matrix per validated fold, and four more.
 */
#include "validation/fold_ridge.h"

#include <float.h>
#include <string.h>

#include "base/parallel.h"
#include "linalg/triangular.h"
#include "maps/whitening.h"

enum { JUDGING_ROWS = 1000, MAX_ALPHA_STEPS = 12, FILLED_ROWS = 64 };

/* The error is flat within such a factor of the best alpha. */
static const double ALPHA_STEP = 3;
/* The least penalty, relative to the Gram matrix's diagonal, at which rounding it is harmless. */
static const double LEAST_PENALTY = 1e-12, LEAST_FLOAT32_PENALTY = 3e-6;
/* The alpha per row above which that of single precision does no harm. */
static const double FLOAT32_ALPHA = 1e-5;

typedef struct solver {
    feature_map *map;
    const dataset *rows;
    const folds *split;
    summary all, parts[MAX_FOLDS];
    dense kernel, factor;
    double least_penalty;
    double *means;
    readout *layer;
} solver;

static void sum_rows(job *work, solver *s, arithmetic mode) {
    size_t width = s->map->width, outputs = s->rows->outputs, rest = validated_rows(s->split);
    s->all = summary_new(work, SUMMARY_GRAM, width, outputs);
    summary_add_rows(work, &s->all, s->map, mode, s->rows, rest, s->rows->rows - rest);
    for (size_t f = 0; f < s->split->validated; f++) {
        size_t first = s->split->start[f];
        s->parts[f] = summary_new(work, SUMMARY_GRAM, width, outputs);
        summary_add_rows(work, &s->parts[f], s->map, mode, s->rows, first,
                         s->split->start[f + 1] - first);
        summary_merge(work, &s->all, &s->parts[f]);
        if (f > 0 && s->split->forward)
            summary_merge(work, &s->parts[f], &s->parts[f - 1]);
    }
    for (size_t i = 0; i < width && job_ok(work); i++)
        s->least_penalty += (mode == ALL_FLOAT64 ? LEAST_PENALTY : LEAST_FLOAT32_PENALTY) *
                            dense_row(s->all.moments, i)[i] / (double)width;
}

typedef struct fold_system {
    const solver *s;
    const summary *part;
    const double *gaps;
    double alpha, diagonal, gap_weight;
} fold_system;

static void fill_rows(job *worker, void *context, size_t task) {
    (void)worker;
    const kernels *cpu = kernels_f64();
    const fold_system *of = context;
    dense factor = of->s->factor;
    for (size_t i = task * FILLED_ROWS; i < min_size(factor.rows, (task + 1) * FILLED_ROWS); i++) {
        double *row = dense_row(factor, i) + i;
        memcpy(row, dense_row(of->s->all.moments, i) + i, (factor.cols - i) * sizeof *row);
        if (of->part) {
            cpu->add_scaled(row, -1, dense_row(of->part->moments, i) + i, factor.cols - i);
            cpu->add_scaled(row, -of->gap_weight * of->gaps[i], of->gaps + i, factor.cols - i);
        }
        cpu->add_scaled(row, of->alpha, dense_row(of->s->kernel, i) + i, factor.rows - i);
        *row += of->diagonal;
    }
}

/* Fits the readout on all rows but those of `part`, which may be NULL. */
static bool solve(job *work, solver *s, const summary *part, double alpha) {
    const summary *all = &s->all;
    size_t width = s->map->width, cols = s->factor.cols;
    double *gaps = s->means + cols, jitter = fmax(LEAST_JITTER, s->least_penalty / alpha);
    double share =
        part ? part->weight / fmax(all->weight - part->weight, DBL_EPSILON * all->weight) : 0;
    for (size_t j = 0; j < cols; j++) {
        gaps[j] = part ? (part->origin[j] - all->origin[j]) + (part->mean[j] - all->mean[j]) : 0;
        s->means[j] = all->origin[j] + all->mean[j] - share * gaps[j];
    }
    parallel_for(
        work, divide_up(width, FILLED_ROWS), 20 * (double)width * (double)cols, fill_rows,
        &(fold_system){s, part, gaps, alpha, alpha * (jitter - LEAST_JITTER), all->weight * share});
    if (!cholesky(work, s->factor))
        return false;
    scratch_mark mark = scratch_top(work);
    dense slopes = dense_scratch(work, cols - width, width);
    if (slopes.at) {
        dense_assign(slopes, transposed(dense_block(s->factor, 0, width, width, cols - width)));
        solve_rows(s->factor, slopes);
        s->map->jitter = jitter;
        readout_assign(work, s->layer, s->map, (dense){0}, slopes, s->means, s->means + width);
    }
    scratch_release(work, mark);
    return job_ok(work);
}

/* False if some fold cannot be solved at this alpha. */
static bool hold_out(job *work, solver *s, size_t first_fold, size_t end_fold, double alpha,
                     dense held_out) {
    for (size_t f = first_fold; f < end_fold; f++) {
        if (!solve(work, s, &s->parts[f], alpha))
            return false;
        size_t first = s->split->start[f], count = s->split->start[f + 1] - first;
        readout_score_rows(work, s->layer, s->map, s->rows, first,
                           dense_block(held_out, first, 0, count, held_out.cols));
    }
    return job_ok(work);
}

/* Whether `next` has the lower squared error, by more than its standard error. */
static bool is_better(const solver *s, dense current, dense next, double *targets) {
    double level = 0, gain = 0, squares = 0;
    for (size_t i = 0; i < next.rows; i++) {
        double weight = dataset_weight(s->rows, i), change = 0;
        dataset_targets(s->rows, i, targets);
        for (size_t r = 0; r < next.cols; r++) {
            double before = pow(dense_row(current, i)[r] - targets[r], 2);
            change += weight * (before - pow(dense_row(next, i)[r] - targets[r], 2));
            level += weight * before;
        }
        gain += change;
        squares += change * change;
    }
    return gain > sqrt(fmax(0, squares - gain * gain / (double)next.rows)) + 1e-4 * level;
}

static double walk(job *work, solver *s, size_t judging, double alpha, dense held_out) {
    size_t rows = s->split->start[judging];
    dense next = dense_of(scratch_doubles(work, rows, held_out.cols), rows, held_out.cols);
    double *targets = scratch_doubles(work, held_out.cols, 1), start = alpha;
    for (int upwards = 1; upwards >= 0 && alpha == start && job_ok(work); upwards--)
        for (int step = 0; step < MAX_ALPHA_STEPS; step++) {
            double trial = upwards ? alpha * ALPHA_STEP : alpha / ALPHA_STEP;
            if (!hold_out(work, s, 0, judging, trial, next) ||
                !is_better(s, held_out, next, targets))
                break;
            alpha = trial;
            dense_assign(dense_block(held_out, 0, 0, rows, next.cols), as_is(next));
        }
    return alpha;
}

double fold_ridge_solve(job *work, feature_map *map, const dataset *rows, const folds *split,
                        double alpha, bool float32, readout *layer, dense held_out) {
    scratch_mark mark = scratch_top(work);
    size_t cols = map->width + rows->outputs, judging = min_size(1, split->validated);
    solver s = {.map = map,
                .rows = rows,
                .split = split,
                .kernel = whitening_penalty(work, map),
                .factor = dense_scratch(work, map->width, cols),
                .means = scratch_doubles(work, cols, 2),
                .layer = layer};
    /* Single precision needs a jitter that only a noisy fit can afford. */
    sum_rows(work, &s,
             float32 && alpha > FLOAT32_ALPHA * (double)rows->rows ? ALL_FLOAT32 : ALL_FLOAT64);
    while (judging < split->validated && (split->groups || split->start[judging] < JUDGING_ROWS))
        judging++;
    for (bool solved = false; !solved && job_ok(work); s.least_penalty *= 100) {
        if (s.least_penalty > s.all.weight)
            job_reject(work, "the fit overflows float64; rescale X, y or the sample weights");
        else if (hold_out(work, &s, 0, judging, alpha, held_out)) {
            alpha = walk(work, &s, judging, alpha, held_out);
            solved = hold_out(work, &s, judging, split->validated, alpha, held_out) &&
                     solve(work, &s, NULL, alpha);
        }
        s.least_penalty = fmax(s.least_penalty, DBL_EPSILON * s.all.weight);
    }
    summary_free(&s.all);
    for (size_t f = 0; f < split->validated; f++)
        summary_free(&s.parts[f]);
    scratch_release(work, mark);
    return alpha;
}
