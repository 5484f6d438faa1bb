/* Fitting the marked constants of any tree on a problem's training rows. Both use scratch
 * memory. */
#ifndef BASIS_SYMBOLIC_PROBLEM_TREE_FIT_H
#define BASIS_SYMBOLIC_PROBLEM_TREE_FIT_H

#include "symbolic/problem/losses.h"

/* Takes up to `steps` steps under these weights of the rows. Returns their weighted loss, in the
 * problem's unit and as local_loss has it: infinite if the formula is undefined on a row. */
double tree_fit(job *work, const sym_settings *set, const sym_problem *problem,
                const double *weights, tree_formula *formula, int steps);
/* Sets their standard errors, which are infinite where the rows do not determine a constant. */
void tree_standard_errors(job *work, const sym_settings *set, const sym_problem *problem,
                          tree_formula *formula);

#endif
