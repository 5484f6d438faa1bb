/* Small least-squares systems. With J the weighted derivatives by `count` constants and r the
 * weighted residuals, `gram` is the lower triangle of [J r]ᵀ[J r]. It and `factor` have rows of
 * count + 1. */
#ifndef BASIS_SYMBOLIC_PROBLEM_NORMAL_EQUATIONS_H
#define BASIS_SYMBOLIC_PROBLEM_NORMAL_EQUATIONS_H

#include "base/job.h"

/* Adds `rows` rows. `columns` has those of J, and then r. */
void gram_add(double *gram, size_t count, const double *const *columns, size_t rows);
/* L·Lᵀ = JᵀJ + damping·diag(JᵀJ), by Cholesky. */
void gram_factor(const double *gram, size_t count, double damping, double *factor);
/* Replaces a vector v by (L·Lᵀ)⁻¹v. */
void gram_solve(const double *factor, size_t count, double *vector);
/* The roots of the diagonal of variance·(JᵀJ)⁻¹, for at most TREE_MAX_NODES constants. One is
 * infinite if the rows do not determine its constant. */
void gram_standard_errors(const double *gram, size_t count, double variance, double *factor,
                          double *errors);

#endif
