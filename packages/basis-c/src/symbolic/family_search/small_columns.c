#include "symbolic/family_search/small_columns.h"

#include <float.h>

#include "base/sizes.h"
#include "kernels/kernels.h"
#include "symbolic/family_search/span.h"
#include "symbolic/problem/problem.h"

/* A missing term must remove this share of the loss, and this many times what chance would. */
static const double DECISIVE = 0.1, CHANCES = 25;
/* Pairs are tried among the first columns and those that the winner reads, if there are rows to
 * spare. */
enum { FIRST_COLUMNS = 32, SPARE_ROWS = 8 };

static void reject_small(job *work, size_t column, const char *limit) {
    job_reject(work, "column %zu of X is too small for a family formula, whose %s; rescale it",
               column, limit);
}

static double mean_size(const term_span *terms, size_t source) {
    const double *values = family_source(&terms->block, source);
    double size = 0;
    for (size_t i = 0; i < terms->block.rows; i++)
        size += terms->roots[i] * terms->roots[i] * fabs(values[i]);
    return size;
}

/* Of a·b, or of a/b with that least divisor. */
static double pair_gain(const term_span *terms, size_t a, size_t b, family_op op, double guard) {
    const double *left = family_source(&terms->block, a), *right = family_source(&terms->block, b);
    double values[GUIDE_ROWS];
    for (size_t i = 0; i < terms->block.rows; i++)
        values[i] =
            op == FAMILY_DIV ? left[i] / guarded_divisor(right[i], guard) : left[i] * right[i];
    return span_gain(terms, values);
}

void check_small_columns(job *work, const guide *from, const family_formula *winner,
                         double spread) {
    static const char COEFFICIENTS[] = "coefficients are float32";
    term_span terms;
    guide roomy = *from;
    roomy.terms *= 2;
    if (!span_open(work, &roomy, &terms))
        return;
    size_t inputs = from->sample.inputs, rows = from->sample.count, count = 0;
    size_t tried[FIRST_COLUMNS + 2 * FAMILY_MAX_TERMS];
    for (; count < min_size(inputs, FIRST_COLUMNS); count++)
        tried[count] = count;
    for (size_t t = 0; t < winner->count; t++) {
        const family_term *term = &winner->terms[t];
        span_take(&terms, term, t);
        /* A sum may tie what the law needs to what only stands in for the missing term. */
        if (term->op <= FAMILY_SUB)
            span_take(&terms, &(family_term){term->a, term->a, FAMILY_ADD, .p0 = 1},
                      winner->count + t);
        if (term->a < inputs && mean_size(&terms, term->a) < 1 &&
            fabs(term->coefficient) * spread > FLT_MAX && !family_is_unary(term->op))
            reject_small(work, term->a, COEFFICIENTS);
        if (term->a >= FIRST_COLUMNS && term->a < inputs)
            tried[count++] = term->a;
        if (term->b >= FIRST_COLUMNS && term->b < inputs)
            tried[count++] = term->b;
    }
    double loss = kernels_f64()->dot(terms.residual, terms.residual, rows);
    if (loss < EXACT_SHARE || rows < terms.rank + SPARE_ROWS)
        return;
    double decisive = loss * fmax(DECISIVE, 1 - exp(-CHANCES / (double)(rows - terms.rank)));
    size_t worst = 0;
    const char *limit = NULL;
    for (size_t *b = tried; b < tried + count && job_poll(work); b++) {
        double size = mean_size(&terms, *b);
        for (size_t *a = tried; a < tried + count && size < 1e3 * FAMILY_GUARD; a++) {
            double gain = from->operators >> FAMILY_DIV & 1
                              ? pair_gain(&terms, *a, *b, FAMILY_DIV, 0) -
                                    pair_gain(&terms, *a, *b, FAMILY_DIV, FAMILY_GUARD)
                              : 0;
            if (gain > decisive)
                decisive = gain, worst = *b, limit = "divisors are at least 1e-6";
            bool overflows = size * mean_size(&terms, *a) * FLT_MAX < 10 * fmax(spread, 1);
            gain = from->operators >> FAMILY_MUL & 1 && overflows
                       ? pair_gain(&terms, *a, *b, FAMILY_MUL, 0)
                       : 0;
            if (gain > decisive)
                decisive = gain, worst = *b, limit = COEFFICIENTS;
        }
    }
    if (limit)
        reject_small(work, worst, limit);
}
