/* A column as its distinct values, and a code per row that points at one. */
#ifndef BASIS_DATA_FACTOR_H
#define BASIS_DATA_FACTOR_H

#include "base/text.h"
#include "data/dataset.h"
#include "data/matrix.h"
#include "params/scalar.h"

typedef struct factor_value {
    scalar value;
    size_t rows, first_row; /* a text that no row has is still listed */
} factor_value;

/* In scratch memory. */
typedef struct factor {
    const int32_t
        *codes; /* by the caller's row; negative where a cell is missing, or NULL if all are */
    factor_value *values; /* the column's texts, then its numbers */
    size_t count;
    factor_value missing;
} factor;

/* Takes time and memory in proportion to the rows and the texts. */
factor factor_of(job *work, const basis_column *column, const dataset *rows);
/* The same for the texts alone: a number counts as missing. */
factor factor_of_texts(job *work, const basis_column *column, const dataset *rows);

static inline int32_t factor_code(const factor *column, size_t row) {
    return column->codes && column->codes[row] >= 0 ? column->codes[row] : -1;
}

/* Whichever comes in the earlier row. The first may be NULL. */
static inline const factor_value *earlier_value(const factor_value *a, const factor_value *b) {
    return a && a->first_row <= b->first_row ? a : b;
}

#endif
