/* Ridge with a free intercept, on centred features Z and targets Y with weights Ω:
 *
 *     (ZᵀΩZ + αP)·c = ZᵀΩY,    intercept = ȳ − z̄·c.
 *
 * From a Gram summary the factor is Cholesky's, and P is the identity or Nyström's landmark kernel,
 * which spares the whitening. From a triangle R it is the QR factor of [√α·I; R·A], which never
 * squares the condition number. Where α is too small to hide the rounding noise of features that
 * are linearly dependent, the solution is confined to the directions that the data spans.
 *
 * Leaving row i out changes its error e to e/(1 − h), with h = ω·(1/ΣΩ + ‖S⁻ᵀ(z − z̄)‖²).
 * Memory is one q × q factor, and two more such matrices for a whitened triangle.
 */
#include "solvers/ridge_system.h"

#include <float.h>

#include "base/parallel.h"
#include "linalg/minimum_norm.h"
#include "linalg/qr.h"
#include "linalg/triangular.h"
#include "maps/whitening.h"

/* A feature's rounding noise, relative to its uncentred length. */
static const double FEATURE_NOISE = 64 * DBL_EPSILON;
/* Below this roundoff, noise cannot matter even at deficient rank. */
static const double HARMLESS_ROUNDOFF = 1e-10;

/* A multiple of every tile height. */
enum { LEFT_OUT_ROWS = 240 };

static size_t outputs_of(const summary *sums) {
    return sums->moments.cols - sums->moments.rows;
}

ridge_system ridge_system_new(job *work, const feature_map *map, const summary *sums) {
    dense moments = sums->moments;
    size_t width = map->width, outputs = outputs_of(sums);
    ridge_system system = {.map = map, .sums = sums, .reduced = moments, .roundoff = INFINITY};
    system.factor = dense_scratch(work, width, moments.cols);
    if (sums->form == SUMMARY_GRAM || !map_is_whitened(map))
        return system;
    system.whitening = whitening_of(work, map);
    system.reduced = dense_scratch(work, width, moments.cols);
    for (size_t row = 0; row < width && job_ok(work); row += QR_BLOCK_ROWS) {
        size_t rows = min_size(QR_BLOCK_ROWS, width - row);
        dense_multiply(work, dense_block(system.reduced, row, 0, rows, width), 1,
                       as_is(dense_block(moments, row, row, rows, width - row)),
                       as_is(dense_block(system.whitening, row, 0, width - row, width)),
                       width - row);
    }
    if (job_ok(work))
        dense_assign(dense_block(system.reduced, 0, width, width, outputs),
                     as_is(dense_block(moments, 0, width, width, outputs)));
    return system;
}

/* Rounding a product errs by its centred size, and rounding a feature by its uncentred one. */
static double rounding_scale(const summary *sums, size_t j, double diagonal) {
    return sqrt(sqrt(diagonal) * sqrt(diagonal + sums->weight * sums->mean[j] * sums->mean[j]));
}

static double roundoff_at(size_t width, double singular_value) {
    return DBL_EPSILON * sqrt((double)width) / (singular_value * singular_value);
}

double ridge_roundoff_bound(const feature_map *map, const summary *sums, double alpha) {
    if (map_is_whitened(map))
        return INFINITY;
    double largest = 0;
    for (size_t j = 0; j < map->width; j++) {
        double scale = rounding_scale(sums, j, dense_row(sums->moments, j)[j] + alpha);
        largest = scale <= largest ? largest : scale; /* keeps a NaN, unlike fmax */
    }
    return roundoff_at(map->width, sqrt(alpha) / largest);
}

static bool factor_gram(job *work, const ridge_system *system, double *scales) {
    dense factor = system->factor;
    dense_assign(factor, as_is(system->sums->moments));
    scratch_mark mark = scratch_top(work);
    bool whitened = map_is_whitened(system->map);
    dense penalty = whitened ? whitening_penalty(work, system->map) : (dense){0};
    for (size_t i = 0; i < factor.rows && job_ok(work); i++) {
        double *row = dense_row(factor, i) + i;
        if (whitened)
            kernels_f64()->add_scaled(row, system->alpha, dense_row(penalty, i) + i,
                                      factor.rows - i);
        else
            *row += system->alpha;
        scales[i] = rounding_scale(system->sums, i, *row);
    }
    scratch_release(work, mark);
    size_t outputs = outputs_of(system->sums);
    return cholesky(work, factor) &&
           dense_is_finite(dense_block(factor, 0, factor.rows, factor.rows, outputs));
}

/* The uncentred length of each unknown's feature, as far as its rounding noise goes. */
static double *feature_lengths(job *work, const ridge_system *system) {
    const summary *sums = system->sums;
    size_t width = system->map->width;
    double *raw = scratch_doubles(work, width, 1);
    double *lengths = system->whitening.at ? scratch_doubles(work, width, 1) : raw;
    if (!job_ok(work))
        return NULL;
    for (size_t i = 0; i < width; i++) {
        const double *row = dense_row(sums->moments, i);
        raw[i] += sums->weight * sums->mean[i] * sums->mean[i];
        for (size_t j = i; j < width; j++)
            raw[j] += row[j] * row[j];
    }
    for (size_t i = 0; i < system->whitening.rows; i++) {
        const double *row = dense_row(system->whitening, i);
        for (size_t j = 0; j < width; j++)
            lengths[j] += raw[i] * row[j] * row[j];
    }
    for (size_t j = 0; j < width; j++)
        if (!isfinite(lengths[j] = sqrt(lengths[j])))
            job_reject(work, "the features' squares overflow float64; rescale X or the weights");
    return lengths;
}

static bool factor_triangle(job *work, const ridge_system *system, double *scales) {
    dense_clear(system->factor);
    const double *lengths = feature_lengths(work, system);
    for (size_t i = 0; i < system->factor.rows && job_ok(work); i++) {
        dense_row(system->factor, i)[i] = sqrt(system->alpha);
        scales[i] = hypot(lengths[i], sqrt(system->alpha));
    }
    qr_absorb_rows(work, system->factor, system->reduced, whitening_is_invertible(system->map));
    return job_ok(work);
}

void ridge_system_factor(job *work, ridge_system *system, double alpha) {
    system->alpha = alpha;
    system->roundoff = INFINITY;
    scratch_mark mark = scratch_top(work);
    double *scales = scratch_doubles(work, system->factor.rows, 1);
    if (scales && (system->sums->form == SUMMARY_GRAM ? factor_gram(work, system, scales)
                                                      : factor_triangle(work, system, scales)))
        system->roundoff =
            roundoff_at(system->factor.rows, least_singular_value(work, system->factor, scales));
    scratch_release(work, mark);
}

/* Whether some combination of features is indistinguishable from noise. */
static bool may_lack_rank(job *work, const ridge_system *system, const double *noise) {
    return !whitening_is_invertible(system->map) ||
           least_singular_value(work, system->reduced, noise) < 1;
}

dense ridge_system_slopes(job *work, const ridge_system *system) {
    size_t width = system->map->width, outputs = outputs_of(system->sums);
    dense slopes = dense_scratch(work, outputs, width);
    bool doubtful = system->sums->form == SUMMARY_TRIANGLE && system->roundoff > HARMLESS_ROUNDOFF;
    double *noise = doubtful ? feature_lengths(work, system) : NULL;
    if (!job_ok(work))
        return slopes;
    for (size_t j = 0; j < width && noise; j++)
        noise[j] *= FEATURE_NOISE;
    if (noise && may_lack_rank(work, system, noise)) {
        solve_minimum_norm(work, system->reduced, noise, system->alpha, slopes);
    } else {
        dense_assign(slopes, transposed(dense_block(system->factor, 0, width, width, outputs)));
        solve_rows(system->factor, slopes);
    }
    return slopes;
}

void ridge_system_solve(const ridge_system *system, dense rows) {
    solve_rows_transposed(system->factor, rows);
    solve_rows(system->factor, rows);
}

void ridge_system_assign(job *work, const ridge_system *system, dense slopes, readout *layer) {
    const summary *sums = system->sums;
    double *means = scratch_copy(work, sums->origin, sums->moments.cols);
    if (!means)
        return;
    kernels_f64()->add_scaled(means, 1, sums->mean, sums->moments.cols);
    readout_assign(work, layer, system->map, system->whitening, slopes, means,
                   means + system->map->width);
}

typedef struct left_out {
    const ridge_system *system;
    const dataset *rows;
    double *errors;
} left_out;

/* The centred features of some rows, over the system's unknowns, one row per column. */
static dense centred_columns(job *work, const left_out *all, size_t first, size_t count) {
    const ridge_system *system = all->system;
    const summary *sums = system->sums;
    feature_tile tile = tile_new(work, system->map, count);
    dense columns = dense_scratch(work, system->map->width, count);
    if (!tile_fill(work, system->map, all->rows, first, count, &tile))
        return columns;
    for (size_t i = 0; i < count; i++) {
        double *row = dense_row(tile.raw, i);
        for (size_t j = 0; j < tile.raw.cols; j++)
            row[j] = row[j] - sums->origin[j] - sums->mean[j];
    }
    if (system->whitening.at)
        dense_multiply(work, columns, 1, transposed(system->whitening), transposed(tile.raw),
                       columns.rows);
    else
        dense_assign(columns, transposed(tile.raw));
    return columns;
}

static void find_errors(job *worker, void *context, size_t task) {
    const left_out *all = context;
    const summary *sums = all->system->sums;
    dense factor = all->system->factor;
    size_t width = factor.rows, outputs = outputs_of(sums), first = task * LEFT_OUT_ROWS;
    size_t count = min_size(LEFT_OUT_ROWS, all->rows->rows - first);
    dense columns = centred_columns(worker, all, first, count);
    dense errors = dense_of(all->errors + first * outputs, count, outputs);
    double *squares = scratch_doubles(worker, count, 1);
    double *targets = scratch_doubles(worker, outputs, 1);
    solve_columns_transposed(worker, factor, columns);
    dense_clear(errors);
    dense_multiply(worker, errors, 1, transposed(columns),
                   as_is(dense_block(factor, 0, width, width, outputs)), width);
    if (!job_ok(worker))
        return;
    for (size_t j = 0; j < width; j++)
        for (size_t i = 0; i < count; i++)
            squares[i] += dense_row(columns, j)[i] * dense_row(columns, j)[i];
    for (size_t i = 0; i < count; i++) {
        double leverage = dataset_weight(all->rows, first + i) * (1 / sums->weight + squares[i]);
        double *error = dense_row(errors, i);
        dataset_targets(all->rows, first + i, targets);
        for (size_t r = 0; r < outputs; r++)
            error[r] = (error[r] - (targets[r] - sums->origin[width + r] - sums->mean[width + r])) /
                       fmax(1 - leverage, DBL_EPSILON);
    }
}

void ridge_left_out_errors(job *work, const ridge_system *system, const dataset *rows,
                           double *errors) {
    double width = (double)system->factor.rows;
    parallel_for(work, divide_up(rows->rows, LEFT_OUT_ROWS), (double)rows->rows * width * width,
                 find_errors, &(left_out){system, rows, errors});
}
