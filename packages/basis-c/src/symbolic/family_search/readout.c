#include "symbolic/family_search/readout.h"

#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "kernels/kernels.h"
#include "symbolic/problem/strategy.h"

/* A term that moves the sum by less than this share of the target's spread only fits the rounding
 * of the data to float32. */
static const double NEGLIGIBLE = 1e-7;

family_block family_tile(const family_rows *rows, size_t first, double *terms) {
    return (family_block){rows->columns + first,
                          rows->inputs,
                          rows->step,
                          min_size(FAMILY_TILE, rows->count - first),
                          terms,
                          FAMILY_TILE};
}

void fast_term_values(const family_term *term, const family_block *block, double *values) {
    if (term->op < FAMILY_SIN || term->op > FAMILY_TANH) {
        family_term_values(term, block, values);
        return;
    }
    static const curve CURVES[] = {CURVE_SIN, CURVE_COS, CURVE_TANH};
    const double *a = family_source(block, term->a), p0 = term->p0, p1 = term->p1;
    size_t rows = block->rows;
    for (size_t i = 0; i < rows; i++)
        values[i] = a[i] * p0 + p1;
    for (size_t i = rows; i % 8; i++)
        values[i] = 0;
    if (!kernels_f64()->apply(CURVES[term->op - FAMILY_SIN], 1, values, rows))
        values[0] = NAN;
}

void fill_terms(const family_formula *formula, const double *const *known, size_t first,
                const family_block *tile) {
    for (size_t t = 0; t < formula->count; t++)
        if (known && known[t])
            memcpy(family_column(tile, t), known[t] + first, tile->rows * sizeof(double));
        else
            fast_term_values(&formula->terms[t], tile, family_column(tile, t));
}

void readout_solve(job *work, const centred_factor *factor, double ridge, family_formula *formula) {
    size_t terms = formula->count;
    double coefficients[FAMILY_MAX_TERMS] = {0}, bias = factor->means[terms];
    bool usable = factor_solve(work, factor, ridge, terms, 0, coefficients);
    double least = NEGLIGIBLE * factor_spread(factor, terms);
    for (size_t t = 0; t < terms; t++) {
        bool matters = fabs(coefficients[t]) * factor_spread(factor, t) > least;
        coefficients[t] = matters ? to_float32(coefficients[t]) : 0;
        bias -= coefficients[t] * factor->means[t];
    }
    double loss = factor_loss(factor, coefficients);
    usable = usable && isfinite(bias) && isfinite(loss);
    for (size_t t = 0; t < terms; t++)
        formula->terms[t].coefficient = usable ? coefficients[t] : 0;
    formula->bias = usable ? bias : 0;
    formula->train_loss = usable ? loss : UNUSABLE_LOSS;
}

void readout_fit(job *work, const family_rows *rows, const double *const *known, double ridge,
                 family_formula *formula) {
    scratch_mark mark = scratch_top(work);
    accumulator sums = accumulator_new(work, formula->count + 1);
    for (size_t first = 0; first < rows->count && job_poll(work); first += FAMILY_TILE) {
        family_block tile = family_tile(rows, first, sums.tile);
        fill_terms(formula, known, first, &tile);
        for (size_t t = 0; t < formula->count; t++)
            if (formula->silent >> t & 1)
                memset(family_column(&tile, t), 0, tile.rows * sizeof(double));
        memcpy(family_column(&tile, formula->count), rows->targets + first,
               tile.rows * sizeof(double));
        accumulator_add(&sums, rows->roots + first, tile.rows);
    }
    if (job_ok(work)) {
        centred_factor factor = accumulator_finish(&sums);
        readout_solve(work, &factor, ridge, formula);
    }
    scratch_release(work, mark);
}
