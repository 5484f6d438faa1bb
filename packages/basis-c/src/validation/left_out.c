#include "validation/left_out.h"

#include <float.h>

#include "validation/optimism.h"

/* The first places a 90% interval's coverage within a point. */
enum { ENOUGH_HELD_OUT = 1000, VALIDATED_ROWS = 2048 };

/* The least penalty, relative to the Gram matrix's diagonal, at which rounding it is harmless. */
static const double LEAST_PENALTY = 1e-12;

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

/* Each row's squared error over the outputs, in scratch memory. */
static double *squares_of(job *work, dense errors, const double *factors) {
    double *squares = scratch_doubles(work, errors.rows, 1);
    for (size_t i = 0; i < errors.rows && job_ok(work); i++)
        for (size_t r = 0; r < errors.cols; r++)
            squares[i] += pow(dense_row(errors, i)[r] * factors[r], 2);
    return squares;
}

static double weighted_mean(const double *values, const double *weights, size_t count) {
    double sum = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        sum += weights[i] * values[i];
        total += weights[i];
    }
    return sum / total;
}

validation validate_folds(job *work, feature_map *map, const dataset *rows, uint64_t seed,
                          alpha_start start, double *alpha) {
    size_t *order = scratch_new(work, rows->rows, 1, sizeof *order);
    grouping together = given_groups(work, rows);
    folds split =
        job_ok(work) ? folds_deal(work, rows, together, VALIDATED_ROWS, seed, order) : (folds){0};
    /* A single group has no others to be predicted from. */
    split.validated = split.count > 1 ? split.validated : 0;
    size_t count = validated_rows(&split);
    dataset dealt = dataset_subset(work, rows, order, rows->rows, NULL);
    double *shares = scratch_doubles(work, count, 1),
           *targets = scratch_doubles(work, rows->outputs, 1);
    validation checked = {dataset_range(work, &dealt, 0, count),
                          scores_scratch(work, count, rows->outputs), shares, 0};
    const double *factors = inverse_spreads(work, &checked.rows);
    if (job_ok(work))
        *alpha = fold_ridge_solve(
            work, (fold_ridge){map, &dealt, &split, *alpha, start, .factors = factors}, NULL,
            checked.errors);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        shares[i] = dataset_weight(&dealt, i);
        dataset_targets(&dealt, i, targets);
        kernels_f64()->add_scaled(dense_row(checked.errors, i), -1, targets, rows->outputs);
    }
    const double *squares = squares_of(work, checked.errors, factors);
    checked.mean_square = job_ok(work) ? weighted_mean(squares, shares, count) : 0;
    return checked;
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

validation validate(job *work, ridge_system *system, feature_map *map, const dataset *rows,
                    const sample *drawn, double fitted_unknowns) {
    if (!job_ok(work))
        return (validation){0};
    if (rows->group_count && rows->rows >= MIN_ROWS_TO_JUDGE)
        return validate_folds(work, map, rows, 0, ALPHA_FIXED,
                              &(double){fmax(system->alpha, DBL_MIN)});
    if (system->sums->form == SUMMARY_TRIANGLE && system->roundoff > MAX_LEVERAGE_ROUNDOFF) {
        double least = LEAST_PENALTY * (double)system->map->units * mean_unit_diagonal(system);
        ridge_system_factor(work, system, fmax(fmax(system->alpha, least), DBL_MIN));
    }
    size_t first = drawn->rows.rows - drawn->seen >= ENOUGH_HELD_OUT ? drawn->seen : 0;
    size_t count = drawn->rows.rows - first, seen = drawn->seen - first;
    double *shares = scratch_copy(work, drawn->shares + first, count);
    validation checked = {dataset_range(work, &drawn->rows, first, count),
                          scores_scratch(work, count, rows->outputs), shares, 0};
    dataset left_out = checked.rows;
    /* Weights of zero have no leverage, which gives the fit's own errors. */
    if (count < MIN_ROWS_TO_JUDGE)
        left_out.row_weights = scratch_doubles(work, count, 1);
    ridge_left_out_errors(work, system, &left_out, checked.errors.at);
    double *squares = squares_of(work, checked.errors, inverse_spreads(work, &drawn->rows));
    if (!job_ok(work))
        return (validation){0};
    double optimism =
        seen && fitted_unknowns > 0 ? seen_rows_optimism(drawn, squares, fitted_unknowns) : 1;
    for (size_t i = 0; i < seen; i++)
        squares[i] *= optimism;
    checked.mean_square = weighted_mean(squares, shares, count);
    discount_seen_rows(&checked, shares, seen, optimism);
    return checked;
}
