#include "symbolic/problem/normal_equations.h"

#include <float.h>

#include "kernels/kernels.h"
#include "symbolic/model/tree.h"

/* A constant is undetermined if the others explain all but this share of its derivative's square,
 * which is where JᵀJ has no digits left. */
static const double LEAST_OWN_SHARE = 1e-13;

void gram_add(double *gram, size_t count, const double *const *columns, size_t rows) {
    for (size_t a = 0; a <= count; a++)
        for (size_t b = 0; b <= a; b++)
            gram[a * (count + 1) + b] += kernels_f64()->dot(columns[a], columns[b], rows);
}

void gram_factor(const double *gram, size_t count, double damping, double *factor) {
    size_t step = count + 1;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b <= a; b++) {
            double rest =
                gram[a * step + b] - kernels_f64()->dot(factor + a * step, factor + b * step, b);
            factor[a * step + b] =
                b < a ? rest / factor[b * step + b]
                      : sqrt(fmax(rest, 0) + damping * gram[a * step + a] + DBL_MIN);
        }
}

void gram_solve(const double *factor, size_t count, double *vector) {
    size_t step = count + 1;
    for (size_t a = 0; a < count; a++)
        vector[a] =
            (vector[a] - kernels_f64()->dot(factor + a * step, vector, a)) / factor[a * step + a];
    for (size_t a = count; a-- > 0;) {
        vector[a] /= factor[a * step + a];
        for (size_t b = 0; b < a; b++)
            vector[b] -= factor[a * step + b] * vector[a];
    }
}

void gram_standard_errors(const double *gram, size_t count, double variance, double *factor,
                          double *errors) {
    gram_factor(gram, count, DBL_EPSILON, factor);
    for (size_t a = 0; a < count; a++) {
        double column[TREE_MAX_NODES] = {0}, square = gram[a * (count + 1) + a];
        column[a] = 1;
        gram_solve(factor, count, column);
        double error = sqrt(variance * column[a]);
        bool determined = square > 0 && column[a] * square * LEAST_OWN_SHARE < 1 && !isnan(error);
        errors[a] = determined ? error : INFINITY;
    }
}
