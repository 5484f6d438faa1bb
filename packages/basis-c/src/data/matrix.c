#include "data/matrix.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"

enum { CELLS_PER_TASK = 1 << 16 };

/* memcpy, because the caller's cells need not be aligned. */
#define CONVERT(type)                                                                              \
    for (size_t i = 0; i < count; i++) {                                                           \
        type value;                                                                                \
        memcpy(&value, first + (ptrdiff_t)i * stride, sizeof value);                               \
        values[i] = (double)value;                                                                 \
    }

static inline void read_cells(const basis_matrix *matrix, size_t row, size_t col, ptrdiff_t stride,
                              size_t count, double *values) {
    const char *first = (const char *)matrix->data + (ptrdiff_t)row * matrix->row_stride +
                        (ptrdiff_t)col * matrix->col_stride;
    switch (matrix->dtype) {
    case BASIS_FLOAT64:
        CONVERT(double)
        break;
    case BASIS_FLOAT32:
        CONVERT(float)
        break;
    case BASIS_INT64:
        CONVERT(int64_t)
        break;
    case BASIS_INT32:
        CONVERT(int32_t)
        break;
    default:
        CONVERT(uint8_t)
    }
}

void matrix_read_row(const basis_matrix *matrix, size_t row, double *values) {
    /* A constant stride lets the compiler vectorise the two usual layouts. */
    if (matrix->dtype == BASIS_FLOAT64 && matrix->col_stride == sizeof(double))
        read_cells(matrix, row, 0, sizeof(double), matrix->cols, values);
    else if (matrix->dtype == BASIS_FLOAT32 && matrix->col_stride == sizeof(float))
        read_cells(matrix, row, 0, sizeof(float), matrix->cols, values);
    else
        read_cells(matrix, row, 0, matrix->col_stride, matrix->cols, values);
}

double matrix_at(const basis_matrix *matrix, size_t row, size_t col) {
    double value;
    read_cells(matrix, row, col, 0, 1, &value);
    return value;
}

typedef struct finite_scan {
    const basis_matrix *matrix;
    size_t rows_per_task;
    atomic_size_t first_bad_row;
} finite_scan;

static void scan_rows(job *worker, void *context, size_t task) {
    finite_scan *scan = context;
    size_t cols = scan->matrix->cols, first = task * scan->rows_per_task;
    size_t last = first + min_size(scan->rows_per_task, scan->matrix->rows - first);
    size_t known = atomic_load(&scan->first_bad_row);
    double *values = scratch_uninitialised(worker, 1, cols, sizeof *values);
    for (size_t row = first; values && row < last && row < known; row++) {
        matrix_read_row(scan->matrix, row, values);
        if (all_finite(values, cols))
            continue;
        while (row < known && !atomic_compare_exchange_weak(&scan->first_bad_row, &known, row))
            continue;
        return;
    }
}

bool matrix_check_finite(job *work, const basis_matrix *matrix, const char *name) {
    if (matrix->dtype != BASIS_FLOAT64 && matrix->dtype != BASIS_FLOAT32)
        return job_ok(work);
    finite_scan scan = {matrix, divide_up(CELLS_PER_TASK, matrix->cols), SIZE_MAX};
    parallel_for(work, divide_up(matrix->rows, scan.rows_per_task),
                 16 * (double)matrix->rows * (double)matrix->cols, scan_rows, &scan);
    size_t row = atomic_load(&scan.first_bad_row);
    for (size_t col = 0; row != SIZE_MAX && col < matrix->cols; col++) {
        double value = matrix_at(matrix, row, col);
        if (!isfinite(value))
            return job_reject(work, "%s has %s at row %zu, column %zu; every value must be finite",
                              name, isnan(value) ? "NaN" : "infinity", row, col);
    }
    return job_ok(work);
}

bool matrix_check_columns(job *work, const basis_matrix *x, size_t expected) {
    return x->cols == expected ||
           job_reject(work, "X has %zu features, but the model is expecting %zu features as input",
                      x->cols, expected);
}
