#include "data/matrix.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "params/rules.h"

enum { CELLS_PER_TASK = 1 << 16 };

/* memcpy, because the caller's cells need not be aligned. */
#define CONVERT(type)                                                                              \
    for (size_t i = 0; i < count; i++) {                                                           \
        type value;                                                                                \
        memcpy(&value, first + (ptrdiff_t)i * stride, sizeof value);                               \
        values[i] = (double)value;                                                                 \
    }

static inline void read_cells(const char *first, basis_dtype dtype, ptrdiff_t stride, size_t count,
                              double *values) {
    switch (dtype) {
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

basis_column matrix_column(const basis_matrix *matrix, size_t col) {
    if (matrix->columns)
        return matrix->columns[col];
    const char *first =
        matrix->rows ? (const char *)matrix->data + (ptrdiff_t)col * matrix->col_stride : NULL;
    return (basis_column){.data = first, .dtype = matrix->dtype, .stride = matrix->row_stride};
}

double column_number(const basis_column *column, size_t row) {
    double value = NAN;
    if (column->data && !column_has_text(column, row))
        read_cells(column_cell(column, row), column->dtype, 0, 1, &value);
    return value;
}

void column_numbers(const basis_column *column, size_t first, size_t count, double *values) {
    if (column->data && !column->codes)
        read_cells(column_cell(column, first), column->dtype, column->stride, count, values);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = column_number(column, first + i);
}

void matrix_read_row(const basis_matrix *matrix, size_t row, double *values) {
    if (matrix->columns) {
        for (size_t col = 0; col < matrix->cols; col++)
            values[col] = column_number(&matrix->columns[col], row);
        return;
    }
    const char *first = (const char *)matrix->data + (ptrdiff_t)row * matrix->row_stride;
    /* A constant stride lets the compiler vectorise the two usual layouts. */
    if (matrix->dtype == BASIS_FLOAT64 && matrix->col_stride == sizeof(double))
        read_cells(first, BASIS_FLOAT64, sizeof(double), matrix->cols, values);
    else if (matrix->dtype == BASIS_FLOAT32 && matrix->col_stride == sizeof(float))
        read_cells(first, BASIS_FLOAT32, sizeof(float), matrix->cols, values);
    else
        read_cells(first, matrix->dtype, matrix->col_stride, matrix->cols, values);
}

double matrix_at(const basis_matrix *matrix, size_t row, size_t col) {
    basis_column column = matrix_column(matrix, col);
    return column_number(&column, row);
}

const basis_matrix *matrix_in_scratch(job *work, basis_matrix matrix) {
    basis_matrix *view = scratch_new(work, 1, 1, sizeof *view);
    if (view)
        *view = matrix;
    return view;
}

const basis_matrix *matrix_of_column(job *work, const void *data, basis_dtype dtype, size_t rows,
                                     ptrdiff_t stride) {
    return matrix_in_scratch(work, (basis_matrix){data, dtype, rows, 1, stride, 0, NULL});
}

const basis_matrix *matrix_of_columns(job *work, const basis_column *columns, size_t rows,
                                      size_t cols) {
    return matrix_in_scratch(work, (basis_matrix){.rows = rows, .cols = cols, .columns = columns});
}

const basis_matrix *matrix_as_block(job *work, const basis_matrix *matrix) {
    const basis_column *first = matrix->columns;
    if (!first || matrix->cols < 2)
        return matrix;
    uintptr_t step = (uintptr_t)first[1].data - (uintptr_t)first->data;
    for (size_t col = 0; col < matrix->cols; col++) {
        const basis_column *column = first + col;
        if (column->type > BASIS_BOOLEANS || column->codes || !column->data ||
            column->dtype != first->dtype || column->stride != first->stride ||
            (uintptr_t)column->data != (uintptr_t)first->data + col * step)
            return matrix;
    }
    const basis_matrix *block =
        matrix_in_scratch(work, (basis_matrix){first->data, first->dtype, matrix->rows,
                                               matrix->cols, first->stride, (ptrdiff_t)step, NULL});
    return block ? block : matrix;
}

typedef struct finite_scan {
    const basis_matrix *matrix;
    size_t rows_per_task;
    atomic_size_t first_bad_row;
} finite_scan;

/* Typed columns are read much faster down than across. */
static bool columns_are_finite(job *work, const basis_matrix *matrix, size_t first, size_t count) {
    double *values = scratch_uninitialised(work, count, 1, sizeof *values);
    for (size_t col = 0; col < matrix->cols && values; col++) {
        column_numbers(&matrix->columns[col], first, count, values);
        if (!all_finite(values, count))
            return false;
    }
    return true;
}

static void scan_rows(job *worker, void *context, size_t task) {
    finite_scan *scan = context;
    size_t cols = scan->matrix->cols, first = task * scan->rows_per_task;
    size_t last = first + min_size(scan->rows_per_task, scan->matrix->rows - first);
    size_t known = atomic_load(&scan->first_bad_row);
    if (first > known ||
        (scan->matrix->columns && columns_are_finite(worker, scan->matrix, first, last - first)))
        return;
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

static phrase phrase_of_text_cell(const basis_column *column, size_t code) {
    if (code >= column->text_count)
        return (phrase){"a code without a text"};
    const char *text = column->texts;
    while (code-- > 0)
        text += strlen(text) + 1;
    return phrase_quoted(text, "'");
}

static bool is_flaw(const basis_matrix *matrix, size_t row, size_t col, matrix_flaw *flaw) {
    basis_column column = matrix_column(matrix, col);
    double value = column_number(&column, row);
    if (isfinite(value) && !column_holds_times(&column))
        return false;
    bool text = column_has_text(&column, row);
    phrase what = text           ? phrase_of_text_cell(&column, (size_t)column.codes[row])
                  : isnan(value) ? (phrase){"NaN"}
                  : isinf(value) ? (phrase){"infinity"}
                                 : (phrase){"a time"};
    *flaw = (matrix_flaw){.row = row, .col = col, .is_number = !text && !isfinite(value)};
    snprintf(flaw->what, sizeof flaw->what, "%.79s", what.text);
    return true;
}

bool matrix_find_flaw(job *work, const basis_matrix *matrix, matrix_flaw *flaw) {
    if (!matrix->rows || !matrix->cols ||
        (!matrix->columns && matrix->dtype != BASIS_FLOAT64 && matrix->dtype != BASIS_FLOAT32))
        return false;
    for (size_t col = 0; col < matrix->cols; col++)
        if (is_flaw(matrix, 0, col, flaw))
            return true;
    finite_scan scan = {matrix, divide_up(CELLS_PER_TASK, matrix->cols), SIZE_MAX};
    parallel_for(work, divide_up(matrix->rows, scan.rows_per_task),
                 16 * (double)matrix->rows * (double)matrix->cols, scan_rows, &scan);
    size_t row = atomic_load(&scan.first_bad_row);
    for (size_t col = 0; row != SIZE_MAX && col < matrix->cols; col++)
        if (is_flaw(matrix, row, col, flaw))
            return true;
    return false;
}

bool matrix_is_complete(job *work, const basis_matrix *matrix) {
    matrix_flaw flaw;
    return !matrix_find_flaw(work, matrix, &flaw) && job_ok(work);
}

bool matrix_check_finite(job *work, const basis_matrix *matrix, const char *name) {
    matrix_flaw flaw;
    if (!matrix_find_flaw(work, matrix, &flaw))
        return job_ok(work);
    const char *column_name = matrix_column(matrix, flaw.col).name;
    phrase column = column_name
                        ? phrase_quoted(column_name, "'")
                        : phrase_of_value((param_value){VALUE_INTEGER, NULL, (double)flaw.col});
    return job_reject(work, "%s has %s at row %zu, column %s; every value must be %s", name,
                      flaw.what, flaw.row, column.text, flaw.is_number ? "finite" : "a number");
}

bool matrix_check_columns(job *work, const basis_matrix *x, size_t expected) {
    return x->cols == expected ||
           job_reject(work, "X has %zu features, but the model is expecting %zu features as input",
                      x->cols, expected);
}
