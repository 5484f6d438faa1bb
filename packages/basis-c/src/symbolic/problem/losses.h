/* A formula's training and held-out loss, with its constants as they are. Without held-out rows
 * the second repeats the first. They use scratch memory. */
#ifndef BASIS_SYMBOLIC_PROBLEM_LOSSES_H
#define BASIS_SYMBOLIC_PROBLEM_LOSSES_H

#include <float.h>

#include "symbolic/model/noise.h"
#include "symbolic/problem/problem.h"

/* The losses of a candidate that cannot be evaluated. */
#define UNUSABLE_LOSS DBL_MAX

/* With errors divided by the problem's unit, since their squares may be beyond float64. */
typedef struct tree_losses {
    double plain[2];    /* as an outside scorer has them */
    double weighted[2]; /* under the formula's noise model, if the loss is "auto" */
    double of_outliers; /* the part of plain[1] from rows missed by `outlier_distance`, if not 0 */
} tree_losses;

tree_losses measure_tree(job *work, const sym_settings *set, const sym_problem *problem,
                         const tree_formula *formula, double outlier_distance);
/* The exponent of the power of two that turns those into the caller's units. */
int loss_exponent(const sym_settings *set, const sym_problem *problem);
/* In the caller's units; the largest finite double stands for anything more. */
double callers_loss(const sym_settings *set, const sym_problem *problem, double loss);

/* The formula's value on every row. */
double *tree_values(job *work, const sym_problem *problem, const tree_formula *formula);
/* The rows' weights, times those of the formula's noise model if the loss is "auto". */
double *noise_weights(job *work, const sym_settings *set, const sym_problem *problem,
                      const tree_formula *formula);

void family_losses(job *work, const sym_settings *set, const sym_problem *problem,
                   const family_formula *formula, double losses[2]);

/* A row's loss near a value, as reweighted least squares sees it: curvature·(residual − step)².
 * Every loss but the squared one is doubled, so that its gradient is that of the square. */
typedef struct local_loss {
    double loss, curvature, residual;
} local_loss;

static inline local_loss local_loss_at(sym_loss kind, double delta, double target, double value) {
    double error = target - value, size = fabs(error);
    if (kind == SYM_LOSS_MAE)
        return (local_loss){2 * size, 1 / (size + 1e-7), error};
    if (kind == SYM_LOSS_HUBER && size > delta)
        return (local_loss){delta * (2 * size - delta), delta / size, error};
    if (kind != SYM_LOSS_LOGLOSS)
        return (local_loss){error * error, 1, error};
    double odds = exp(-fabs(value)), likelier = 1 / (1 + odds);
    double curvature = odds * likelier * likelier + 1e-6;
    return (local_loss){2 * (value * ((value > 0) - target) - log(likelier)), curvature,
                        (target - (value > 0 ? likelier : 1 - likelier)) / curvature};
}

#endif
