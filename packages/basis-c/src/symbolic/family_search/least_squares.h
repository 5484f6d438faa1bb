/* Small least-squares problems with a free intercept, over rows that arrive in tiles.
 *
 * For columns A, a target y and weights w that sum to 1, Householder reflections keep the triangle
 * R of √w·[1, A − a₀, y − y₀], where a₀ and y₀ are the first row: a constant column is then exactly
 * zero. R's first row gives the means, and the rest is the factor of the centred columns.
 *
 * With s_j the norm of its column j, the solver takes u = s·c, appends a row √λ_j per column, and
 * minimises ‖R·[c; −1]‖² + Σ λ_j·u_j² by modified Gram–Schmidt. A column that those before it
 * explain to one part in a million gets c_j = 0, since float32 coefficients could not use the rest.
 * Memory is quadratic in the columns, and independent of the rows.
 */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_LEAST_SQUARES_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_LEAST_SQUARES_H

#include "base/job.h"

enum { FAMILY_TILE = 256 };

/* `columns` counts the target, which is last. Only the upper triangle of r is read. */
typedef struct centred_factor {
    size_t columns, step;
    const double *means, *r;
} centred_factor;

typedef struct accumulator {
    size_t columns;
    bool started;
    double *tile; /* for the caller to fill: `columns` columns, FAMILY_TILE apart */
    double *origin, *triangle;
} accumulator;

/* In scratch memory. */
accumulator accumulator_new(job *work, size_t columns);
/* Absorbs the tile, and destroys it. `roots` are those of the rows' weights. */
void accumulator_add(accumulator *sums, const double *roots, size_t rows);
/* Once, after the last tile. */
centred_factor accumulator_finish(accumulator *sums);

/* The weighted standard deviation of a column. */
double factor_spread(const centred_factor *factor, size_t column);
/* λ_j is ridge / s_j² for the first `ridged` columns, and `damping` for the others.
 * False if a coefficient is not finite. */
bool factor_solve(job *work, const centred_factor *factor, double ridge, size_t ridged,
                  double damping, double *coefficients);
/* The mean squared error of any coefficients, with the best intercept for them. */
double factor_loss(const centred_factor *factor, const double *coefficients);

#endif
