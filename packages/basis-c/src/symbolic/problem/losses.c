#include "symbolic/problem/losses.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/model/outputs.h"

enum { SCORED_ROWS = 16 * TREE_TILE };

static double row_loss(const sym_settings *set, double unit, double value, double target) {
    double error = fabs(value / unit - target / unit), delta = set->values[SYM_HUBER_DELTA] / unit;
    switch (sym_size(set, SYM_LOSS)) {
    case SYM_LOSS_MSE:
        return error * error;
    case SYM_LOSS_MAE:
        return error;
    case SYM_LOSS_HUBER:
        return error <= delta ? error * error / 2 : delta * (error - delta / 2);
    default:
        if (!isfinite(value))
            return NAN;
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
                problem->weights[i] *
                row_loss(set, problem->unit, values[i - first], problem->targets[i]);
}

double *tree_values(job *work, const sym_problem *problem, const tree_formula *formula) {
    double *values = scratch_uninitialised(work, problem->rows, 1, sizeof(double));
    double *workspace = scratch_uninitialised(work, formula->count, TREE_TILE, sizeof(double));
    for (size_t first = 0; first < problem->rows && job_poll(work); first += SCORED_ROWS)
        tree_evaluate(formula, problem->columns + first, problem->rows,
                      min_size(SCORED_ROWS, problem->rows - first), workspace, values + first);
    return job_ok(work) ? values : NULL;
}

static fitted_rows rows_of_part(const sym_problem *problem, const double *values, bool held_out) {
    size_t first = held_out ? problem->train_rows : 0;
    return (fitted_rows){problem->targets + first, values + first, problem->weights + first,
                         held_out ? problem->rows - first : problem->train_rows, problem->unit};
}

/* The training rows choose the model. */
static void fit_noise(const sym_problem *problem, const double *values, fitted_rows parts[2],
                      noise_model models[2]) {
    parts[0] = rows_of_part(problem, values, false);
    parts[1] = rows_of_part(problem, values, true);
    models[0] = noise_fit(&parts[0], 1);
    models[1] = noise_on(models[0], &parts[1]);
}

tree_losses measure_tree(job *work, const sym_settings *set, const sym_problem *problem,
                         const tree_formula *formula, double outlier_distance) {
    scratch_mark mark = scratch_top(work);
    const double *values = tree_values(work, problem, formula);
    double plain[2] = {0, 0}, outliers[2] = {0, 0};
    if (values)
        add_rows(set, problem, 0, problem->rows, values, 0, plain);
    if (values && outlier_distance > 0)
        add_rows(set, problem, 0, problem->rows, values, outlier_distance, outliers);
    double weighted[2] = {plain[0], plain[1]};
    if (values && set->learns_noise) {
        fitted_rows parts[2];
        noise_model models[2];
        fit_noise(problem, values, parts, models);
        for (int k = 0; k < 2 && models[k].power > 0; k++)
            weighted[k] = noise_loss(models[k], &parts[k]);
    }
    scratch_release(work, mark);
    bool second = problem->train_rows < problem->rows;
    if (!isfinite(plain[0] + plain[1] + weighted[0] + weighted[1]))
        return (tree_losses){{UNUSABLE_LOSS, UNUSABLE_LOSS}, {UNUSABLE_LOSS, UNUSABLE_LOSS}, 0};
    return (tree_losses){
        {plain[0], plain[second]}, {weighted[0], weighted[second]}, outliers[second]};
}

int loss_exponent(const sym_settings *set, const sym_problem *problem) {
    return ilogb(problem->unit) * (sym_is(set, SYM_LOSS, SYM_LOSS_MAE) ? 1 : 2);
}

double callers_loss(const sym_settings *set, const sym_problem *problem, double loss) {
    return loss == UNUSABLE_LOSS ? loss : fmin(ldexp(loss, loss_exponent(set, problem)), DBL_MAX);
}

double *noise_weights(job *work, const sym_settings *set, const sym_problem *problem,
                      const tree_formula *formula) {
    double *weights = scratch_copy(work, problem->weights, problem->rows);
    const double *values = set->learns_noise ? tree_values(work, problem, formula) : NULL;
    if (!values)
        return job_ok(work) ? weights : NULL;
    fitted_rows parts[2];
    noise_model models[2];
    fit_noise(problem, values, parts, models);
    for (size_t i = 0; i < problem->rows; i++)
        weights[i] *= noise_weight(models[i >= problem->train_rows], values[i] / problem->unit);
    return weights;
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
