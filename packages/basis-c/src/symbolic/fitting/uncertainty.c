/* A new row comes without a weight, so here every row counts alike. If the weights stated the
 * errors' sizes, how those follow the formula's value is learnt, whatever the loss. */
#include "symbolic/fitting/uncertainty.h"

#include "base/memory.h"
#include "base/order.h"
#include "symbolic/model/intervals.h"
#include "symbolic/problem/tree_fit.h"

/* The median of the square of a standard normal variable. */
static const double MEDIAN_SQUARE = 0.454936423119573;
enum { NOISE_PARAMETERS = 2 };

/* Under a robust loss it comes from the median, so that outliers do not widen every interval. The
 * least deviances are left out, since an absolute loss makes one vanish for each constant. */
static double dispersion_of(job *work, const sym_settings *set, const fitted_rows *rows,
                            noise_model noise, size_t constants) {
    weighted_value *deviances = scratch_new(work, rows->count, 1, sizeof *deviances);
    double total = 0;
    for (size_t i = 0; deviances && i < rows->count; i++) {
        double own = noise_deviance(noise.power, noise.floor, rows->targets[i] / rows->unit,
                                    rows->values[i] / rows->unit);
        deviances[i] = (weighted_value){own, 1};
        total += own;
    }
    if (!deviances || sym_is(set, SYM_LOSS, SYM_LOSS_MSE))
        return total / (double)(rows->count - constants);
    order_values(deviances, rows->count);
    return deviances[(rows->count + constants) / 2].value / MEDIAN_SQUARE;
}

static bool measure(job *work, const sym_settings *set, const sym_problem *problem,
                    const tree_formula *formula, uncertainty *into) {
    double *own = into->values;
    own[UNCERTAINTY_VARIANCE] =
        tree_covariance(work, set, problem, formula, own + UNCERTAINTY_FACTOR);
    size_t count = problem->train_rows, constants = 0;
    const double *values = tree_values(work, problem, formula);
    double *even = scratch_doubles(work, count, 1);
    if (!job_ok(work) || isnan(own[UNCERTAINTY_VARIANCE]))
        return false;
    for (size_t n = 0; n < formula->count; n++)
        constants += formula->fitted[n];
    for (size_t i = 0; i < count; i++)
        even[i] = 1 / (double)count;
    fitted_rows rows = {problem->targets, values, even, count, problem->unit};
    bool learns =
        (set->learns_noise || problem->train_weight > 0) && count > constants + NOISE_PARAMETERS;
    noise_model noise = learns ? noise_fit(&rows, 1) : ABSOLUTE_NOISE;
    own[UNCERTAINTY_UNIT] = problem->unit;
    own[UNCERTAINTY_POWER] = noise.power, own[UNCERTAINTY_FLOOR] = noise.floor;
    own[UNCERTAINTY_DISPERSION] = fmax(dispersion_of(work, set, &rows, noise, constants), 0);
    own[UNCERTAINTY_FREEDOM] = (double)(count - constants) - (noise.power > 0) * NOISE_PARAMETERS;
    return job_ok(work) && all_finite(own, into->count);
}

void measure_uncertainty(job *work, const sym_settings *set, const sym_problem *problem,
                         tree_formula *formula) {
    memory_free(formula->uncertainty);
    formula->uncertainty = NULL;
    if (set->kind != BASIS_REGRESSOR || problem->logistic)
        return;
    scratch_mark mark = scratch_top(work);
    uncertainty *found = uncertainty_new(work, formula);
    if (found && measure(work, set, problem, formula, found))
        formula->uncertainty = found;
    else
        memory_free(found);
    scratch_release(work, mark);
}
