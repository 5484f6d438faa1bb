/* Three routes to the solution of (ZᵀΩZ + αP)·c = ZᵀΩY, chosen by the Gram matrix's roundoff, which
 * is the precision times its condition number after scaling:
 *
 *   negligible   Gram matrix and Cholesky, in n·q² operations
 *   small        the same, then c += (SᵀS)⁻¹·(ZᵀΩ(Y − Zc) − αPc) until it settles; each step
 *                gains a factor of the roundoff, and passes over the rows without a q² term
 *   otherwise    streaming QR, in 2·n·q² operations
 *
 * A wide, well-conditioned Gram matrix is summed in float32, at twice the speed, and refined in the
 * same way. The residuals are float64, and so is the accuracy of the result.
 *
 * A pilot on the first rows predicts the roundoff, so that a doomed Gram matrix is dropped early.
 */
#include "solvers/ridge.h"

#include <float.h>

#include "maps/whitening.h"
#include "solvers/float32.h"
#include "solvers/pass.h"

/* Refining amplifies feature noise by about the roundoff, so it stops well short of diverging. */
static const double REFINABLE_ROUNDOFF = 1e-6;
static const double FLOAT32_ROUNDOFF_FACTOR = FLT_EPSILON / DBL_EPSILON;
static const double FLOAT32_EXACT_ROUNDOFF = 1e-2, FLOAT32_REFINABLE_ROUNDOFF = 0.5;

/* Rounding errors that are independent between blocks of rows largely cancel. */
static const double MIXED_ROUNDOFF_FACTOR = FLOAT32_ROUNDOFF_FACTOR / 50;
static const double REFINED_ERROR = 1e-11, FLOAT32_REFINED_ERROR = 1e-5;

enum { MAX_REFINEMENTS = 8, MIXED_ROWS_PER_FEATURE = 8 };

static bool pilot_passes(job *work, ridge_system *system, double alpha, double max_roundoff) {
    if (ridge_roundoff_bound(system->map, system->sums, alpha) <= max_roundoff)
        return true;
    ridge_system_factor(work, system, alpha);
    return system->roundoff <= max_roundoff;
}

static bool try_gram(job *work, const feature_map *map, arithmetic mode, const dataset *rows,
                     double alpha, double max_roundoff, summary *sums, ridge_system *system) {
    if (!whitening_is_invertible(map))
        return false;
    scratch_mark mark = scratch_top(work);
    *sums = summary_new(work, SUMMARY_GRAM, map->width, rows->outputs);
    *system = ridge_system_new(work, map, sums);
    size_t pilot = max_size(2 * map->width, rows->rows / 32);
    if (2 * pilot > rows->rows)
        pilot = 0;
    summary_add_rows(work, sums, map, mode, rows, 0, pilot);
    double share = (double)pilot / (double)rows->rows;
    if (job_ok(work) && (pilot == 0 || pilot_passes(work, system, share * alpha, max_roundoff))) {
        summary_add_rows(work, sums, map, mode, rows, pilot, rows->rows - pilot);
        ridge_system_factor(work, system, alpha);
        if (system->roundoff <= max_roundoff)
            return true;
    }
    summary_free(sums);
    scratch_release(work, mark);
    return false;
}

ridge_system ridge_prepare(job *work, const feature_map *map, const dataset *rows, double alpha,
                           double max_roundoff, summary *sums) {
    ridge_system system;
    if (try_gram(work, map, ALL_FLOAT64, rows, alpha, max_roundoff, sums, &system))
        return system;
    *sums = summary_new(work, SUMMARY_TRIANGLE, map->width, rows->outputs);
    summary_add_rows(work, sums, map, ALL_FLOAT64, rows, 0, rows->rows);
    system = ridge_system_new(work, map, sums);
    ridge_system_factor(work, &system, alpha);
    return system;
}

typedef struct squared_loss {
    const dataset *rows;
    const summary *sums;
} squared_loss;

static double weighted_errors(job *worker, const void *context, size_t first, dense scores) {
    const squared_loss *loss = context;
    size_t width = loss->sums->moments.rows;
    const double *origin = loss->sums->origin + width, *mean = loss->sums->mean + width;
    scratch_mark mark = scratch_top(worker);
    double *targets = scratch_doubles(worker, scores.cols, 1);
    for (size_t i = 0; i < scores.rows && targets; i++) {
        double weight = dataset_weight(loss->rows, first + i), *score = dense_row(scores, i);
        dataset_targets(loss->rows, first + i, targets);
        for (size_t r = 0; r < scores.cols; r++)
            score[r] = weight * (score[r] - (targets[r] - origin[r] - mean[r]));
    }
    scratch_release(worker, mark);
    return 0;
}

/* slopes −= step; returns the largest change relative to its output's largest slope. */
static double take_step(dense slopes, dense step) {
    double change = 0;
    for (size_t r = 0; r < slopes.rows; r++) {
        double moved = 0, size = DBL_MIN;
        for (size_t j = 0; j < slopes.cols; j++) {
            moved = fmax(moved, fabs(dense_row(step, r)[j]));
            size = fmax(size, fabs(dense_row(slopes, r)[j] -= dense_row(step, r)[j]));
        }
        change = fmax(change, moved / size);
    }
    return change;
}

static void refine(job *work, const ridge_system *system, const dataset *rows, double tolerance,
                   dense slopes) {
    const feature_map *map = system->map;
    scratch_mark mark = scratch_top(work);
    double *centre = scratch_copy(work, system->sums->origin, map->width);
    double *sums = scratch_doubles(work, slopes.rows, 1);
    dense raw = raw_slopes_scratch(work, map, slopes.rows);
    dense gradient = dense_scratch(work, slopes.rows, map->width);
    dense pull = dense_scratch(work, slopes.rows, map->width);
    dense penalty = map_is_whitened(map) ? whitening_penalty(work, map) : (dense){0};
    if (job_ok(work))
        kernels_f64()->add_scaled(centre, 1, system->sums->mean, map->width);
    pass over = {map, rows, centre, {0}, weighted_errors, &(squared_loss){rows, system->sums}};
    /* The first change is the solution's relative error, and so the factor that each step gains. */
    double first_change = 0, error = INFINITY;
    for (int step = 0; step < MAX_REFINEMENTS && error > tolerance && job_ok(work); step++) {
        dense_assign(raw, as_is(slopes));
        pass_run(work, &over, raw, gradient, sums);
        fold_slopes(work, penalty, slopes, pull);
        for (size_t r = 0; r < slopes.rows; r++)
            kernels_f64()->add_scaled(dense_row(gradient, r), system->alpha, dense_row(pull, r),
                                      map->width);
        ridge_system_solve(system, gradient);
        double change = take_step(slopes, gradient);
        first_change = step ? first_change : change;
        error = change * first_change;
    }
    scratch_release(work, mark);
}

/* The most roundoff at which float32 products, and the passes that refine them, cost less than
 * float64 ones. Zero if no pass can be paid for. */
static double mixed_roundoff_limit(const feature_map *map, const dataset *rows) {
    double width = (double)map->width;
    double pass_flops = 1.2 * (map_row_flops(map) + 4 * width * (double)rows->outputs);
    double passes = fmin(floor(width * width / 2 / pass_flops), 3);
    if (passes < 1 || rows->rows < MIXED_ROWS_PER_FEATURE * map->width)
        return 0;
    return pow(REFINED_ERROR, 1 / (passes + 1)) / MIXED_ROUNDOFF_FACTOR;
}

ridge_system ridge_fit(job *work, const feature_map *map, const dataset *rows, double alpha,
                       bool float32, summary *sums, readout *layer) {
    ridge_system system;
    double limit = float32 ? FLOAT32_REFINABLE_ROUNDOFF / FLOAT32_ROUNDOFF_FACTOR
                           : mixed_roundoff_limit(map, rows);
    bool rounded = limit > 0 && suits_float32(work, map, rows) &&
                   try_gram(work, map, float32 ? ALL_FLOAT32 : FLOAT32_PRODUCTS, rows, alpha, limit,
                            sums, &system);
    if (!rounded)
        system = ridge_prepare(work, map, rows, alpha, REFINABLE_ROUNDOFF, sums);
    dense slopes = ridge_system_slopes(work, &system);
    if (rounded && float32) {
        if (system.roundoff * FLOAT32_ROUNDOFF_FACTOR > FLOAT32_EXACT_ROUNDOFF)
            refine(work, &system, rows, FLOAT32_REFINED_ERROR, slopes);
    } else if (rounded || (sums->form == SUMMARY_GRAM && system.roundoff > RIDGE_EXACT_ROUNDOFF)) {
        refine(work, &system, rows, REFINED_ERROR, slopes);
    }
    ridge_system_assign(work, &system, slopes, layer);
    return system;
}
