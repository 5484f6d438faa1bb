/* Reading the caller's matrices, whatever their type and layout. */
#ifndef BASIS_DATA_MATRIX_H
#define BASIS_DATA_MATRIX_H

#include "base/job.h"
#include "base/numbers.h"

/* A text, like a missing cell, reads as NAN. */
void matrix_read_row(const basis_matrix *matrix, size_t row, double *values);
double matrix_at(const basis_matrix *matrix, size_t row, size_t col);

/* One column of a block, or of typed columns. */
basis_column matrix_column(const basis_matrix *matrix, size_t col);
double column_number(const basis_column *column, size_t row);
/* The same for `count` rows from `first` on. */
void column_numbers(const basis_column *column, size_t first, size_t count, double *values);

/* Digits only make a number exact, and are no text. */
static inline bool column_has_text(const basis_column *column, size_t row) {
    return column->codes && column->codes[row] >= 0 && column->type != BASIS_INTEGERS;
}

static inline bool column_holds_times(const basis_column *column) {
    return column->type == BASIS_TIMES || column->type == BASIS_LOCAL_TIMES;
}

static inline const void *column_cell(const basis_column *column, size_t row) {
    return (const char *)column->data + (ptrdiff_t)row * column->stride;
}

/* These three give views in scratch memory. */
const basis_matrix *matrix_of_column(job *work, const void *data, basis_dtype dtype, size_t rows,
                                     ptrdiff_t stride);
const basis_matrix *matrix_of_columns(job *work, const basis_column *columns, size_t rows,
                                      size_t cols);
/* A block, which is read faster, if the typed columns are numbers that lie in one; and otherwise
 * the matrix itself. */
const basis_matrix *matrix_as_block(job *work, const basis_matrix *matrix);

/* A cell that is not a finite number. */
typedef struct matrix_flaw {
    size_t row, col;
    char what[80];
    bool is_number; /* missing or infinite, rather than a text or a time */
} matrix_flaw;

/* Finds the first, in the order of the rows. */
bool matrix_find_flaw(job *work, const basis_matrix *matrix, matrix_flaw *flaw);
bool matrix_is_complete(job *work, const basis_matrix *matrix);
/* Fails with the name, row and column of the first flaw. */
bool matrix_check_finite(job *work, const basis_matrix *matrix, const char *name);

/* Fails unless X has a model's number of columns. */
bool matrix_check_columns(job *work, const basis_matrix *x, size_t expected);

/* A view of doubles whose rows lie `step` apart. */
static inline basis_matrix matrix_of_rows(const double *values, size_t rows, size_t cols,
                                          size_t step) {
    return (basis_matrix){.data = values,
                          .rows = rows,
                          .cols = cols,
                          .row_stride = (ptrdiff_t)(step * sizeof(double)),
                          .col_stride = sizeof(double)};
}

/* A copy of the view, and not of its cells. */
const basis_matrix *matrix_in_scratch(job *work, basis_matrix matrix);

#endif
