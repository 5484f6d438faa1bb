/* A candidate's terms over rows, and the coefficients and bias that suit them. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_READOUT_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_READOUT_H

#include "symbolic/family_search/least_squares.h"
#include "symbolic/model/family.h"

/* Input j of row i is columns[j·step + i]. `roots` are those of weights that sum to 1. */
typedef struct family_rows {
    const double *columns, *roots, *targets;
    size_t inputs, step, count;
} family_rows;

/* Up to FAMILY_TILE rows from `first`, with room for their terms. */
family_block family_tile(const family_rows *rows, size_t first, double *terms);

/* As family_term_values, within a few units in the last place, through the vector kernels.
 * `values` has room for the rows rounded up to a multiple of 8. */
void fast_term_values(const family_term *term, const family_block *block, double *values);
/* Fills the tile's terms. known is NULL, or has for each term NULL or its values on all rows. */
void fill_terms(const family_formula *formula, const double *const *known, size_t first,
                const family_block *tile);

/* Sets the coefficients that minimise MSE + ridge·Σ coefficient², rounded to float32, the bias and
 * the training loss. If any is not finite, the loss is UNUSABLE_LOSS and the rest are 0. */
void readout_solve(job *work, const centred_factor *factor, double ridge, family_formula *formula);
/* The same, from rows. */
void readout_fit(job *work, const family_rows *rows, const double *const *known, double ridge,
                 family_formula *formula);

#endif
