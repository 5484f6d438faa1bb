/* Each validated fold has its own summary (W_f, μ_f, G_f), so the other rows' is a subtraction:
 *
 *     G = G_all − G_f − W_all·W_f/(W_all − W_f)·(μ_f − μ_all)(μ_f − μ_all)ᵀ,
 *
 * and (G + α·(P + jitter·I))·c = ZᵀΩY costs one Cholesky factor. P is the map's penalty
 * (whitening.h), and the jitter covers the rounding of G. Where a fold has inputs of its own, its G
 * is summed directly. Memory is an m × m matrix per validated fold, and four more.
 */
#include "validation/fold_ridge.h"

#include <float.h>
#include <string.h>

#include "base/json.h"
#include "base/parallel.h"
#include "linalg/triangular.h"
#include "maps/whitening.h"
#include "solvers/summary.h"

enum { JUDGING_ROWS = 1000, MAX_ALPHA_STEPS = 20, MAX_ATTEMPTS = 9, FILLED_ROWS = 64 };

/* The error is flat within such a factor of the best alpha. */
static const double ALPHA_STEP = 3;
/* The least penalty, relative to the Gram matrix's diagonal, at which rounding it is harmless. */
static const double LEAST_PENALTY = 1e-12, LEAST_FLOAT32_PENALTY = 3e-6;
/* The alpha per row above which that of single precision does no harm. */
static const double FLOAT32_ALPHA = 1e-5;

typedef struct solver {
    fold_ridge on;
    summary all, parts[MAX_FOLDS];
    dense penalty, factor; /* the penalty is empty if it is the identity */
    double least_penalty, jitter;
    double *means;
    readout layer; /* in scratch memory; only its raw slopes are set */
} solver;

static void sum_rows(job *work, solver *s, arithmetic mode) {
    const feature_map *map = s->on.map;
    const folds *split = s->on.split;
    const dataset *rows = s->on.rows;
    size_t rest = s->on.fold_rows ? 0 : validated_rows(split);
    s->all = summary_new(work, SUMMARY_GRAM, map->width, rows->outputs);
    summary_add_rows(work, &s->all, map, mode, rows, rest, rows->rows - rest);
    for (size_t f = 0; f < split->validated; f++) {
        size_t first = split->start[f], end = split->start[f + 1];
        summary *part = &s->parts[f];
        *part = summary_new(work, SUMMARY_GRAM, map->width, rows->outputs);
        if (s->on.fold_rows) {
            summary_add_rows(work, part, map, mode, &s->on.fold_rows[f], 0,
                             left_out_from(split, f));
            summary_add_rows(work, part, map, mode, &s->on.fold_rows[f], end, rows->rows - end);
            continue;
        }
        summary_add_rows(work, part, map, mode, rows, first, end - first);
        summary_merge(work, &s->all, part);
        if (f > 0 && split->forward)
            summary_merge(work, part, part - 1);
    }
    for (size_t i = 0; i < map->units && job_ok(work); i++)
        s->least_penalty += (mode == ALL_FLOAT64 ? LEAST_PENALTY : LEAST_FLOAT32_PENALTY) *
                            dense_row(s->all.moments, i)[i] / (double)map->units;
}

typedef struct fold_system {
    const solver *s;
    const summary *all, *part;
    const double *gaps;
    double alpha, gap_weight;
} fold_system;

static void fill_rows(job *worker, void *context, size_t task) {
    (void)worker;
    const kernels *cpu = kernels_f64();
    const fold_system *of = context;
    dense factor = of->s->factor;
    for (size_t i = task * FILLED_ROWS; i < min_size(factor.rows, (task + 1) * FILLED_ROWS); i++) {
        double *row = dense_row(factor, i) + i;
        memcpy(row, dense_row(of->all->moments, i) + i, (factor.cols - i) * sizeof *row);
        if (of->part) {
            cpu->add_scaled(row, -1, dense_row(of->part->moments, i) + i, factor.cols - i);
            cpu->add_scaled(row, -of->gap_weight * of->gaps[i], of->gaps + i, factor.cols - i);
        }
        if (of->s->penalty.at)
            cpu->add_scaled(row, of->alpha, dense_row(of->s->penalty, i) + i, factor.rows - i);
        *row += of->alpha * (of->s->jitter - LEAST_JITTER + !of->s->penalty.at);
    }
}

/* Fits the readout on the rows of `all` less those of `part`, which may be NULL. */
static bool solve(job *work, solver *s, const summary *all, const summary *part, double alpha) {
    size_t width = s->factor.rows, cols = s->factor.cols;
    double *gaps = s->means + cols;
    double share =
        part ? part->weight / fmax(all->weight - part->weight, DBL_EPSILON * all->weight) : 0;
    for (size_t j = 0; j < cols; j++) {
        gaps[j] = part ? (part->origin[j] - all->origin[j]) + (part->mean[j] - all->mean[j]) : 0;
        s->means[j] = all->origin[j] + all->mean[j] - share * gaps[j];
    }
    s->jitter = fmax(LEAST_JITTER, s->least_penalty / alpha);
    parallel_for(work, divide_up(width, FILLED_ROWS), 20 * (double)width * (double)cols, fill_rows,
                 &(fold_system){s, all, part, gaps, alpha, all->weight * share});
    if (!cholesky(work, s->factor))
        return false;
    dense slopes = s->layer.raw_slopes;
    dense_assign(slopes, transposed(dense_block(s->factor, 0, width, width, cols - width)));
    solve_rows(s->factor, slopes);
    for (size_t r = 0; r < slopes.rows; r++)
        s->layer.intercepts[r] =
            s->means[width + r] - kernels_f64()->dot(dense_row(slopes, r), s->means, width);
    readout_check_finite(work, &s->layer);
    return job_ok(work);
}

/* False if some fold cannot be solved at this alpha. */
static bool hold_out(job *work, solver *s, size_t first_fold, size_t end_fold, double alpha,
                     dense held_out) {
    const dataset *own = s->on.fold_rows;
    for (size_t f = first_fold; f < end_fold; f++) {
        if (!solve(work, s, own ? &s->parts[f] : &s->all, own ? NULL : &s->parts[f], alpha))
            return false;
        size_t first = s->on.split->start[f], count = s->on.split->start[f + 1] - first;
        readout_score_rows(work, &s->layer, s->on.map, own ? &own[f] : s->on.rows, first,
                           dense_block(held_out, first, 0, count, held_out.cols));
    }
    return job_ok(work);
}

/* Whether `next` has the lower squared error. After an estimate, that must be by more than the
 * difference's standard error. */
static bool is_better(const fold_ridge *on, dense current, dense next, double *targets) {
    double error = 0, gain = 0, squares = 0, unit = dataset_weight(on->rows, 0);
    for (size_t i = 0; i < next.rows; i++) {
        double weight = dataset_weight(on->rows, i) / unit, change = 0;
        dataset_targets(on->rows, i, targets);
        for (size_t r = 0; r < next.cols; r++) {
            double factor = on->factors ? on->factors[r] : 1;
            double before = pow(factor * (dense_row(current, i)[r] - targets[r]), 2);
            change += weight * (before - pow(factor * (dense_row(next, i)[r] - targets[r]), 2));
            error += weight * before;
        }
        gain += change;
        squares += change * change;
    }
    double margin =
        on->start == ALPHA_ESTIMATED ? sqrt(fmax(0, squares - gain * gain / (double)next.rows)) : 0;
    return gain > margin + 1e-4 * error;
}

static double walk(job *work, solver *s, size_t judging, double alpha, dense held_out) {
    size_t rows = s->on.split->start[judging];
    dense next = scores_scratch(work, rows, held_out.cols);
    double *targets = scratch_doubles(work, held_out.cols, 1), start = alpha;
    for (int upwards = 1; upwards >= 0 && alpha == start && job_ok(work); upwards--)
        for (int step = 0; step < MAX_ALPHA_STEPS; step++) {
            double trial = upwards ? alpha * ALPHA_STEP : alpha / ALPHA_STEP;
            if (trial > MAX_REAL || !hold_out(work, s, 0, judging, trial, next) ||
                !is_better(&s->on, held_out, next, targets))
                break;
            alpha = trial;
            dense_assign(dense_block(held_out, 0, 0, rows, next.cols), as_is(next));
        }
    return alpha;
}

double fold_ridge_solve(job *work, fold_ridge problem, readout *layer, dense held_out) {
    scratch_mark mark = scratch_top(work);
    feature_map *map = problem.map;
    const folds *split = problem.split;
    size_t outputs = problem.rows->outputs, cols = map->width + outputs,
           judging = min_size(1, split->validated);
    solver s = {.on = problem,
                .penalty = map_is_whitened(map) ? whitening_penalty(work, map) : (dense){0},
                .factor = dense_scratch(work, map->width, cols),
                .means = scratch_doubles(work, cols, 2),
                .layer = {{.rows = outputs},
                          scratch_doubles(work, outputs, 1),
                          raw_slopes_scratch(work, map, outputs)}};
    double alpha = problem.alpha;
    /* Single precision needs a jitter that only a noisy fit can afford. */
    sum_rows(work, &s,
             problem.float32 && alpha > FLOAT32_ALPHA * (double)problem.rows->rows ? ALL_FLOAT32
                                                                                   : ALL_FLOAT64);
    while (judging < split->validated && (split->groups || split->start[judging] < JUDGING_ROWS))
        judging++;
    /* A factor that fails is tried again with more jitter. */
    for (int attempt = 0; job_ok(work); attempt++) {
        if (attempt == MAX_ATTEMPTS) {
            job_reject(work, "the fit overflows float64; rescale X, y or the sample weights");
        } else if (hold_out(work, &s, 0, judging, alpha, held_out)) {
            alpha = judging && problem.start != ALPHA_FIXED
                        ? walk(work, &s, judging, alpha, held_out)
                        : alpha;
            if (hold_out(work, &s, judging, split->validated, alpha, held_out) &&
                (!layer || solve(work, &s, &s.all, NULL, alpha)))
                break;
        }
        s.least_penalty = 100 * fmax(s.least_penalty, DBL_EPSILON * s.all.weight);
    }
    if (whitening_is_derived(map) && (layer || problem.start != ALPHA_FIXED))
        map->jitter = fmax(LEAST_JITTER, s.least_penalty / alpha);
    if (layer && job_ok(work))
        readout_assign(work, layer, map, (dense){0}, s.layer.raw_slopes, s.means,
                       s.means + map->width);
    summary_free(&s.all);
    for (size_t f = 0; f < split->validated; f++)
        summary_free(&s.parts[f]);
    scratch_release(work, mark);
    return alpha;
}
