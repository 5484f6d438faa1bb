#ifndef BASIS_LINALG_MINIMUM_NORM_H
#define BASIS_LINALG_MINIMUM_NORM_H

#include "linalg/dense.h"

/* For system = [T | B], each row x of `solutions` minimises ‖T·x − b‖² + alpha·‖x‖², with the least
 * norm if alpha is 0. What other columns leave of column j counts as zero below noise[j]. */
void solve_minimum_norm(job *work, dense system, const double *noise, double alpha,
                        dense solutions);

#endif
