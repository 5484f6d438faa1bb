/* Measuring what a fitted tree's intervals need. */
#ifndef BASIS_SYMBOLIC_FITTING_UNCERTAINTY_H
#define BASIS_SYMBOLIC_FITTING_UNCERTAINTY_H

#include "symbolic/problem/problem.h"

/* Replaces the uncertainty of a formula that a new model owns. It gets none unless it is a
 * regressor's, with rows to spare. Uses scratch memory. */
void measure_uncertainty(job *work, const sym_settings *set, const sym_problem *problem,
                         tree_formula *formula);

#endif
