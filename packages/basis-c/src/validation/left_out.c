#include "validation/left_out.h"

#include <float.h>

#include "maps/whitening.h"
#include "validation/group_folds.h"
#include "validation/optimism.h"

enum { ENOUGH_HELD_OUT = 1000, MAX_ALPHA_STEPS = 16 };

/* The least penalty, relative to the Gram matrix's diagonal, at which rounding it is harmless. */
static const double LEAST_PENALTY = 1e-12;
static const double ALPHA_STEP = 4;
/* Beyond this roundoff, leverages near 1 have no correct digits. */
static const double MAX_LEVERAGE_ROUNDOFF = 1e-2;

/* Puts several targets on one scale, and keeps their squares within range. */
static double *inverse_spreads(job *work, const dataset *rows) {
    size_t outputs = rows->outputs;
    double *first = scratch_doubles(work, outputs, 1), *targets = scratch_doubles(work, outputs, 1);
    double *factors = scratch_doubles(work, outputs, 1);
    for (size_t i = 0; i < rows->rows && job_ok(work); i++) {
        dataset_targets(rows, i, i ? targets : first);
        for (size_t r = 0; r < outputs && i; r++)
            factors[r] += fabs(targets[r] / 2 - first[r] / 2) / (double)rows->rows;
    }
    for (size_t r = 0; r < outputs && job_ok(work); r++)
        factors[r] = rows->classes || factors[r] < DBL_MIN ? 1 : 1 / factors[r];
    return factors;
}

typedef struct scored_rows {
    dataset rows;
    const double *shares, *factors;
    dense errors;
    group_folds split;
} scored_rows;

static scored_rows rows_from(job *work, const ridge_system *system, const dataset *rows,
                             const sample *drawn, size_t first) {
    size_t count = drawn->rows.rows - first, outputs = drawn->rows.outputs;
    return (scored_rows){dataset_range(work, &drawn->rows, first, count), drawn->shares + first,
                         inverse_spreads(work, &drawn->rows),
                         dense_of(scratch_doubles(work, count, outputs), count, outputs),
                         group_folds_new(work, system->map, system->sums->form, rows)};
}

static void find_squares(job *work, const ridge_system *system, const scored_rows *on,
                         double *squares) {
    if (on->split.count)
        group_folds_errors(work, &on->split, system->map, system->alpha, &on->rows, on->errors);
    else
        ridge_left_out_errors(work, system, &on->rows, on->errors.at);
    for (size_t i = 0; i < on->errors.rows && job_ok(work); i++) {
        squares[i] = 0;
        for (size_t r = 0; r < on->errors.cols; r++)
            squares[i] += pow(dense_row(on->errors, i)[r] * on->factors[r], 2);
    }
}

/* Whether `next` is lower than `current` by more than `margin` standard errors. */
static bool is_lower(const scored_rows *on, const double *current, const double *next,
                     double margin) {
    double total = 0, level = 0, gain = 0, variance = 0;
    for (size_t i = 0; i < on->rows.rows; i++) {
        total += on->shares[i];
        level += on->shares[i] * current[i];
        gain += on->shares[i] * (current[i] - next[i]);
    }
    for (size_t i = 0; i < on->rows.rows; i++)
        variance += pow(on->shares[i] * (current[i] - next[i] - gain / total), 2);
    return gain > margin * sqrt(variance) + 1e-4 * level;
}

static double mean_unit_diagonal(const ridge_system *system) {
    dense rows = system->reduced;
    size_t units = system->map->units;
    double sum = 0;
    for (size_t i = 0; i < units; i++)
        sum += system->sums->form == SUMMARY_GRAM
                   ? dense_row(rows, i)[i]
                   : kernels_f64()->dot(dense_row(rows, i), dense_row(rows, i), units);
    return sum / (double)units;
}

/* Where the whitening is derived, its jitter keeps the system solvable at any alpha. */
static bool factor_at(job *work, ridge_system *system, feature_map *map, double alpha) {
    double least = LEAST_PENALTY * mean_unit_diagonal(system);
    if (whitening_is_derived(map))
        map->jitter = fmax(LEAST_JITTER, least / alpha);
    else if (alpha < least)
        return false;
    ridge_system_factor(work, system, alpha);
    return job_ok(work) && isfinite(system->roundoff);
}

static double walk(job *work, ridge_system *system, feature_map *map, const dataset *rows,
                   const sample *drawn, double alpha, double margin) {
    scored_rows on =
        rows_from(work, system, rows, drawn, drawn->seen < drawn->rows.rows ? drawn->seen : 0);
    double *current = scratch_doubles(work, on.rows.rows, 1);
    double *next = scratch_doubles(work, on.rows.rows, 1), start = alpha;
    find_squares(work, system, &on, current);
    for (int upwards = 1; upwards >= 0 && alpha == start; upwards--)
        for (int step = 0; step < MAX_ALPHA_STEPS; step++) {
            double trial = upwards ? alpha * ALPHA_STEP : alpha / ALPHA_STEP, *spare = current;
            if (trial > MAX_REAL || !factor_at(work, system, map, trial))
                break;
            find_squares(work, system, &on, next);
            if (!job_ok(work) || !is_lower(&on, current, next, margin))
                break;
            alpha = trial;
            current = next;
            next = spare;
        }
    group_folds_free(&on.split);
    return alpha;
}

ridge_system choose_alpha(job *work, feature_map *map, const dataset *rows, const sample *drawn,
                          double start, bool informed, summary *sums) {
    /* A stored whitening magnifies the Gram matrix's rounding, and has no jitter to absorb it. */
    *sums = summary_new(work, map->whitening.at ? SUMMARY_TRIANGLE : SUMMARY_GRAM, map->width,
                        rows->outputs);
    summary_add_rows(work, sums, map, ALL_FLOAT64, rows, 0, rows->rows);
    ridge_system system = ridge_system_new(work, map, sums);
    if (!job_ok(work))
        return system;
    double alpha = fmax(DBL_MIN, fmin(start, MAX_REAL));
    while (!factor_at(work, &system, map, alpha) && job_ok(work))
        if ((alpha *= ALPHA_STEP * ALPHA_STEP) > MAX_REAL)
            job_reject(work, "the fit overflows float64; rescale X, y or the sample weights");
    scratch_mark mark = scratch_top(work);
    if (job_ok(work) && drawn->rows.rows >= MIN_ROWS_TO_JUDGE)
        alpha = walk(work, &system, map, rows, drawn, alpha, informed ? 1 : 0);
    scratch_release(work, mark);
    if (job_ok(work) && system.alpha != alpha)
        factor_at(work, &system, map, alpha);
    return system;
}

/* A regressor's errors are simply enlarged. Enlarging a classifier's would write the labels into
 * its scores, so those rows count for less instead, as their bias outgrows the held-out rows'
 * noise. */
static void discount_seen_rows(validation *checked, double *shares, size_t seen, double optimism) {
    double held_out = (double)(checked->rows.rows - seen);
    for (size_t i = 0; i < seen; i++)
        if (checked->rows.classes)
            shares[i] /= 1 + held_out * pow(log(optimism) / 2, 2);
        else
            for (size_t r = 0; r < checked->errors.cols; r++)
                dense_row(checked->errors, i)[r] *= sqrt(optimism);
}

validation validate(job *work, ridge_system *system, const dataset *rows, const sample *drawn,
                    double fitted_unknowns) {
    if (!job_ok(work))
        return (validation){0};
    if (system->sums->form == SUMMARY_TRIANGLE && system->roundoff > MAX_LEVERAGE_ROUNDOFF) {
        double least = LEAST_PENALTY * (double)system->map->units * mean_unit_diagonal(system);
        ridge_system_factor(work, system, fmax(fmax(system->alpha, least), DBL_MIN));
    }
    size_t first = drawn->rows.rows - drawn->seen >= ENOUGH_HELD_OUT ? drawn->seen : 0;
    scored_rows on = rows_from(work, system, rows, drawn, first);
    size_t count = on.rows.rows, seen = drawn->seen - first;
    double *squares = scratch_doubles(work, count, 1),
           *shares = scratch_copy(work, on.shares, count);
    validation checked = {on.rows, on.errors, shares, 0};
    /* Weights of zero have no leverage, which gives the fit's own errors. */
    if (count < MIN_ROWS_TO_JUDGE)
        on.rows.row_weights = scratch_doubles(work, count, 1);
    find_squares(work, system, &on, squares);
    group_folds_free(&on.split);
    if (!job_ok(work))
        return (validation){0};
    double optimism =
        seen && fitted_unknowns > 0 ? seen_rows_optimism(drawn, squares, fitted_unknowns) : 1;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        checked.mean_square += shares[i] * squares[i] * (i < seen ? optimism : 1);
        total += shares[i];
    }
    checked.mean_square /= total;
    discount_seen_rows(&checked, shares, seen, optimism);
    return checked;
}
