/* The standard errors of a family's constants. With J the weighted derivatives by them and r the
 * weighted residuals, their covariance is rᵀr / (rows − constants)·(JᵀJ)⁻¹. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_STANDARD_ERRORS_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_STANDARD_ERRORS_H

#include "symbolic/problem/problem.h"

/* Sets those of each formula of the head that the problem is aimed at. */
void family_standard_errors(job *work, const sym_problem *problem, family_head *head);

#endif
