#include "symbolic/problem/problem.h"

#include <float.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "data/matrix.h"
#include "symbolic/model/outputs.h"
#include "symbolic/problem/faint.h"
#include "symbolic/problem/labels.h"

moments weighted_moments(const double *values, const double *weights, size_t count) {
    double shift = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        shift += weights[i] * (values[i] - values[0]);
    for (size_t i = 0; i < count; i++) {
        double deviation = values[i] - values[0] - shift;
        variance += weights[i] * deviation * deviation;
    }
    return (moments){values[0] + shift, variance};
}

double binary_unit(const double *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest > 0 ? ldexp(1, ilogb(largest)) : 1;
}

/* The partial shuffle that SYM2 defines, so that a file's losses can be recomputed. */
static bool *draw_holdout(job *work, uint32_t seed, size_t rows, size_t count) {
    bool *held = scratch_new(work, rows, 1, sizeof *held);
    size_t *order = scratch_new(work, count ? rows : 0, 1, sizeof *order);
    if (!job_ok(work))
        return NULL;
    for (size_t i = 0; count && i < rows; i++)
        order[i] = i;
    uint32_t state = seed ^ 0x9E3779B9u;
    for (size_t i = 0; i < count; i++) {
        state = 1664525u * state + 1013904223u;
        size_t other = i + (size_t)(state * 0x1p-32 * (double)(rows - i));
        held[order[other]] = true;
        order[other] = order[i];
    }
    return held;
}

/* The value, if the strategy's formulas can hold it. */
static double admit(job *work, const sym_settings *set, double value, const char *name, size_t row,
                    size_t col) {
    if (set->selected.strategy == STRATEGY_FAMILY && !isfinite(to_float32(value)))
        job_reject(work,
                   "%s has %g at row %zu, column %zu, and a family formula reads float32, which "
                   "cannot hold it; rescale it",
                   name, value, row, col);
    return value;
}

static double read_target(job *work, const sym_settings *set, const dataset *rows, size_t row,
                          const sym_problem *problem) {
    size_t source = dataset_source_row(rows, row);
    double y = matrix_at(rows->y, source, 0);
    if (problem->class_count)
        return (double)label_position(problem->classes, problem->class_count, y);
    admit(work, set, y, "y", source, 0);
    if (sym_is(set, SYM_LOSS, SYM_LOSS_LOGLOSS) && (y < 0 || y > 1))
        job_reject(work, "y has %.15g at row %zu; loss 'logloss' needs targets from 0 to 1", y,
                   source);
    return y;
}

static void copy_rows(job *work, const sym_settings *set, const dataset *rows, const bool *held,
                      sym_problem *problem) {
    double *inputs = scratch_doubles(work, rows->inputs, 1);
    size_t next[2] = {0, problem->train_rows};
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        size_t at = next[held[row]]++;
        dataset_inputs(rows, row, inputs);
        for (size_t j = 0; j < rows->inputs; j++)
            problem->columns[j * rows->rows + at] =
                admit(work, set, inputs[j], "X", dataset_source_row(rows, row), j);
        problem->y[at] = read_target(work, set, rows, row, problem);
        problem->weights[at] = dataset_weight(rows, row);
    }
}

static double normalise(double *weights, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
    return total;
}

/* Rounding the targets must not leave a flat model where y has a pattern. Differences in the last
 * digits of a float64 are not one. */
static void check_float32_keeps_y(job *work, const sym_problem *problem) {
    moments y = weighted_moments(problem->y, problem->weights, problem->train_rows);
    double spread = sqrt(y.variance), size = fabs(y.mean);
    if (spread > 1e-14 * size && spread < fmax(FLT_EPSILON * size, FLT_MIN))
        job_reject(work,
                   "y varies by %g around %g, which a family formula's float32 cannot resolve; "
                   "centre or rescale it",
                   spread, y.mean);
}

/* A column that rounding would leave with a handful of values has silently lost its pattern. */
static void round_columns(job *work, sym_problem *problem) {
    for (size_t j = 0; j < problem->inputs && job_ok(work); j++) {
        double *column = problem->columns + j * problem->rows;
        moments x = weighted_moments(column, problem->weights, problem->train_rows);
        double spread = sqrt(x.variance), size = fabs(x.mean), moved = 0;
        for (size_t i = 0; i < problem->rows; i++) {
            moved = fmax(moved, fabs(to_float32(column[i]) - column[i]));
            column[i] = to_float32(column[i]);
        }
        if (spread > 1e-14 * size && spread < 1e-3 * size && moved > spread / 20)
            job_reject(work,
                       "column %zu of X varies by %g around %g, which a family formula's float32 "
                       "cannot resolve; centre or rescale it",
                       j, spread, x.mean);
    }
}

/* Losses are squares, which must not vanish. */
static void check_y_can_be_squared(job *work, const sym_problem *problem) {
    double reach = 0;
    for (size_t i = 0; i < problem->rows; i++)
        reach = fmax(reach, fabs(problem->y[i] - problem->y[0]));
    if (reach > 0 && reach < 1e-130)
        job_reject(work, "y varies by only %g, too little for its errors to be squared; rescale it",
                   reach);
}

static bool open_classes(job *work, const entry *params, dataset *rows, sym_problem *problem) {
    if (problem->class_count)
        return labels_reopen(work, params, rows, problem->classes, problem->class_count);
    problem->class_count = labels_open(work, params, rows, problem->classes);
    return problem->class_count > 0;
}

bool problem_open(job *work, const sym_settings *set, const entry *params, const basis_data *data,
                  sym_problem *problem) {
    dataset rows;
    if (!sym_open_labelled(work, data, &rows) ||
        (set->kind == BASIS_CLASSIFIER && !open_classes(work, params, &rows, problem)))
        return false;
    double fraction = set->values[SYM_VALIDATION_FRACTION];
    size_t count = rows.rows,
           held_count = fraction > 0 ? max_size(1, (size_t)((double)count * fraction)) : 0;
    if (held_count && held_count + 2 > count)
        return job_reject(work,
                          "%s holds out %zu of %zu samples; at least 2 must be left to train on",
                          sym_given(params, SYM_VALIDATION_FRACTION)->key, held_count, count);
    problem->rows = count;
    problem->train_rows = count - held_count;
    problem->inputs = rows.inputs;
    problem->columns = memory_doubles(work, rows.inputs, count);
    problem->y = memory_doubles(work, count, 1);
    problem->targets = memory_doubles(work, count, 1);
    problem->weights = memory_doubles(work, count, 1);
    copy_rows(work, set, &rows,
              draw_holdout(work, (uint32_t)set->values[SYM_SEED], count, held_count), problem);
    if (!job_ok(work))
        return false;
    double total = normalise(problem->weights, problem->train_rows);
    normalise(problem->weights + problem->train_rows, held_count);
    problem->train_weight = dataset_is_weighted(&rows) ? total : 0;
    problem->logistic = sym_is(set, SYM_LOSS, SYM_LOSS_LOGLOSS);
    problem->unit = 1;
    if (set->selected.strategy == STRATEGY_TREE) {
        if (!problem->logistic)
            problem->unit = binary_unit(problem->y, count);
        return true;
    }
    check_y_can_be_squared(work, problem);
    find_faint_columns(work, problem);
    round_columns(work, problem);
    if (!problem->class_count)
        check_float32_keeps_y(work, problem);
    return job_ok(work);
}

void problem_free(sym_problem *problem) {
    memory_free(problem->columns);
    memory_free(problem->y);
    memory_free(problem->targets);
    memory_free(problem->weights);
    for (size_t f = 0; f < problem->faint_count; f++)
        memory_free(problem->faint[f].standard);
    memory_free(problem->faint);
}

basis_matrix problem_training_inputs(const sym_problem *problem) {
    return (basis_matrix){problem->columns,
                          BASIS_FLOAT64,
                          problem->train_rows,
                          problem->inputs,
                          sizeof(double),
                          (ptrdiff_t)(problem->rows * sizeof(double)),
                          NULL};
}

sym_problem problem_part(job *work, const sym_problem *problem, const size_t *rows, size_t count) {
    sym_problem part = *problem;
    part.rows = part.train_rows = count;
    part.columns = scratch_doubles(work, part.inputs, count);
    part.targets = scratch_doubles(work, count, 1);
    part.weights = scratch_doubles(work, count, 1);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        for (size_t j = 0; j < part.inputs; j++)
            part.columns[j * count + i] = problem->columns[j * problem->rows + rows[i]];
        part.targets[i] = problem->targets[rows[i]];
        part.weights[i] = problem->weights[rows[i]];
    }
    return part;
}

void problem_aim(sym_problem *problem, sym_strategy strategy, size_t head) {
    bool family = strategy == STRATEGY_FAMILY;
    double own = (double)sym_head_class(problem->class_count, head), other = family ? -1 : 0;
    for (size_t i = 0; i < problem->rows; i++) {
        double y = problem->y[i];
        problem->targets[i] = problem->class_count ? (y == own ? 1 : other)
                              : family             ? to_float32(y)
                                                   : y;
    }
}
