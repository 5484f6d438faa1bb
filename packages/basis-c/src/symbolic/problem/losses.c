#include "symbolic/problem/losses.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/model/outputs.h"

enum { SCORED_ROWS = 16 * TREE_TILE };

static double row_loss(const sym_settings *set, double value, double target) {
    double error = fabs(value - target), delta = set->values[SYM_HUBER_DELTA];
    switch (sym_size(set, SYM_LOSS)) {
    case SYM_LOSS_MSE:
        return error * error;
    case SYM_LOSS_MAE:
        return error;
    case SYM_LOSS_HUBER:
        return error <= delta ? error * error / 2 : delta * (error - delta / 2);
    default:
        value = fmax(-MARGIN_LIMIT, fmin(value, MARGIN_LIMIT));
        return log1p(exp(-fabs(value))) + (value > 0 ? value * (1 - target) : -value * target);
    }
}

/* Leaves out errors below `least`. */
static void add_rows(const sym_settings *set, const sym_problem *problem, size_t first, size_t rows,
                     const double *values, double least, double losses[2]) {
    for (size_t i = first; i < first + rows; i++)
        if (!(fabs(values[i - first] - problem->targets[i]) < least))
            losses[i >= problem->train_rows] +=
                problem->weights[i] * row_loss(set, values[i - first], problem->targets[i]);
}

static void tree_losses_from(job *work, const sym_settings *set, const sym_problem *problem,
                             const tree_formula *formula, double least, double losses[2]) {
    scratch_mark mark = scratch_top(work);
    double *workspace = scratch_uninitialised(work, formula->count, TREE_TILE, sizeof(double));
    double *values = scratch_uninitialised(work, SCORED_ROWS, 1, sizeof(double)), sums[2] = {0, 0};
    for (size_t first = 0; first < problem->rows && job_poll(work); first += SCORED_ROWS) {
        size_t rows = min_size(SCORED_ROWS, problem->rows - first);
        tree_evaluate(formula->nodes, formula->count, problem->columns + first, problem->rows, rows,
                      workspace, values);
        add_rows(set, problem, first, rows, values, least, sums);
    }
    scratch_release(work, mark);
    losses[0] = sums[0];
    losses[1] = sums[problem->train_rows < problem->rows];
}

void tree_losses(job *work, const sym_settings *set, const sym_problem *problem,
                 const tree_formula *formula, double losses[2]) {
    tree_losses_from(work, set, problem, formula, 0, losses);
}

double tree_outlier_loss(job *work, const sym_settings *set, const sym_problem *problem,
                         const tree_formula *formula, double distance) {
    double losses[2];
    tree_losses_from(work, set, problem, formula, distance, losses);
    return losses[1];
}

void family_losses(job *work, const sym_settings *set, const sym_problem *problem,
                   const family_formula *formula, double losses[2]) {
    double *terms = scratch_uninitialised(work, formula->count, SCORED_ROWS, sizeof(double));
    double *values = scratch_uninitialised(work, SCORED_ROWS, 1, sizeof(double)), sums[2] = {0, 0};
    for (size_t first = 0; first < problem->rows && job_poll(work); first += SCORED_ROWS) {
        family_block block = {problem->columns + first,
                              problem->inputs,
                              problem->rows,
                              min_size(SCORED_ROWS, problem->rows - first),
                              terms,
                              SCORED_ROWS};
        family_evaluate(formula, &block, values);
        add_rows(set, problem, first, block.rows, values, 0, sums);
    }
    losses[0] = sums[0];
    losses[1] = sums[problem->train_rows < problem->rows];
}
