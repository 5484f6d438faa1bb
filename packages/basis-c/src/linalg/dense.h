/* Row-major matrices in float64, and their products. */
#ifndef BASIS_LINALG_DENSE_H
#define BASIS_LINALG_DENSE_H

#include "base/memory.h"
#include "base/sizes.h"
#include "kernels/kernels.h"

typedef struct dense {
    double *at;
    size_t rows, cols, step;
} dense;

/* Whole cache lines per row, but no large power of two, whose rows would share cache sets. */
static inline size_t padded_step(size_t cols) {
    size_t step = round_up(cols, 8);
    return step % 256 ? step : step + 8;
}

/* Zeroed and padded; `at` is NULL after a failure. */
dense dense_scratch(job *work, size_t rows, size_t cols);
dense dense_new(job *work, size_t rows, size_t cols);
dense dense_scratch_copy(job *work, dense source);

static inline dense dense_of(double *values, size_t rows, size_t cols) {
    return (dense){values, rows, cols, cols};
}

static inline double *dense_row(dense matrix, size_t row) {
    return matrix.at + row * matrix.step;
}

static inline dense dense_block(dense matrix, size_t row, size_t col, size_t rows, size_t cols) {
    return (dense){dense_row(matrix, row) + col, rows, cols, matrix.step};
}

static inline strided as_is(dense matrix) {
    return (strided){matrix.at, matrix.step, 1};
}

static inline strided transposed(dense matrix) {
    return (strided){matrix.at, 1, matrix.step};
}

void dense_assign(dense target, strided source);
void dense_clear(dense matrix);
bool dense_is_finite(dense matrix);

/* C += factor·A·B, where A is C.rows × depth. The second leaves C undefined below its diagonal. */
void dense_multiply(job *work, dense c, double factor, strided a, strided b, size_t depth);
void dense_multiply_upper(job *work, dense c, double factor, strided a, strided b, size_t depth);

#endif
