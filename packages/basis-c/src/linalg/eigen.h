#ifndef BASIS_LINALG_EIGEN_H
#define BASIS_LINALG_EIGEN_H

#include "linalg/dense.h"

/* Reads the upper triangle of a symmetric matrix, and overwrites the whole with orthonormal
 * eigenvectors, one per row, in the order of `values`, which is not sorted. */
void symmetric_eigen(job *work, dense matrix, double *values);

#endif
