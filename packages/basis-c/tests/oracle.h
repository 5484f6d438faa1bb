/* Ridge by a plain Jacobi SVD in long double. It shares no code with the engine. */
#ifndef BASIS_TESTS_ORACLE_H
#define BASIS_TESTS_ORACLE_H

#include "support.h"

/* Fits `rows`, whose x holds features, and predicts for `queries`. */
dense oracle_ridge(table rows, double alpha, dense queries);

#endif
