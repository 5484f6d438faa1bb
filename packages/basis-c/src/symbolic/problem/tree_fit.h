/* Fitting the marked constants of any tree on a problem's training rows. All use scratch
 * memory. */
#ifndef BASIS_SYMBOLIC_PROBLEM_TREE_FIT_H
#define BASIS_SYMBOLIC_PROBLEM_TREE_FIT_H

#include "symbolic/problem/losses.h"

/* Marks a set of them in which the formula is linear. Of a·b, that is the earlier. */
void mark_linear_constants(const tree_formula *formula, bool *linear);
/* The loss under these weights of the rows, in the problem's unit and as local_loss has it:
 * infinite if the formula is undefined on a row. */
double tree_loss(job *work, const sym_settings *set, const sym_problem *problem,
                 const double *weights, const tree_formula *formula);
/* Solves for the linear constants, takes up to `steps` steps in all, and returns that loss. */
double tree_fit(job *work, const sym_settings *set, const sym_problem *problem,
                const double *weights, tree_formula *formula, int steps);
/* Sets their standard errors, which are infinite where the rows do not determine a constant. */
void tree_standard_errors(job *work, const sym_settings *set, const sym_problem *problem,
                          tree_formula *formula);
/* Writes the rows of JᵀJ's Cholesky factor, and returns s²; NAN if there are too few rows. */
double tree_covariance(job *work, const sym_settings *set, const sym_problem *problem,
                       const tree_formula *formula, double *factor);
/* Whether they are at a minimum of the loss, which may be a local one. */
bool tree_has_converged(job *work, const sym_settings *set, const sym_problem *problem,
                        const tree_formula *formula);

#endif
