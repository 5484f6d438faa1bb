/* Upper triangular factors U. Nothing here reads or relies on what lies below the diagonal.
 * A factor may have more columns than rows; solving uses the square part. */
#ifndef BASIS_LINALG_TRIANGULAR_H
#define BASIS_LINALG_TRIANGULAR_H

#include "linalg/dense.h"

/* In place, [A | B] becomes [U | U⁻ᵀB] with UᵀU = A. False, without failing the job, if a pivot
 * is not positive. */
bool cholesky(job *work, dense matrix);

/* B becomes U⁻ᵀB: for many right-hand sides, held as columns. */
void solve_columns_transposed(job *work, dense upper, dense columns);
/* Each row b becomes U⁻ᵀb, or U⁻¹b: for a few right-hand sides. */
void solve_rows_transposed(dense upper, dense rows);
void solve_rows(dense upper, dense rows);

/* Writes U⁻ᵀ, which is lower triangular, into a zeroed matrix. */
void invert_transposed(job *work, dense upper, dense inverse);

/* Estimates, from above, the least singular value of U with column j divided by scales[j]. */
double least_singular_value(job *work, dense upper, const double *scales);

#endif
