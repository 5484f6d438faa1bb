/* Reading the caller's matrices, whatever their type and layout. */
#ifndef BASIS_DATA_MATRIX_H
#define BASIS_DATA_MATRIX_H

#include "base/job.h"
#include "base/numbers.h"

void matrix_read_row(const basis_matrix *matrix, size_t row, double *values);
double matrix_at(const basis_matrix *matrix, size_t row, size_t col);

/* Fails with the name, row and column of the first NaN or infinity. */
bool matrix_check_finite(job *work, const basis_matrix *matrix, const char *name);

/* Fails unless X has a model's number of columns. */
bool matrix_check_columns(job *work, const basis_matrix *x, size_t expected);

#endif
