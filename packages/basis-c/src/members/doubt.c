#include "members/doubt.h"

#include <math.h>

/* Keeps the square finite. */
static const double MAX_SPANS = 1e12;

double doubts_variance(const doubts *all, const dataset *rows, size_t row, double *slopes) {
    double variance = 0;
    for (size_t c = 0; c < all->count; c++) {
        const column_doubt *of = &all->each[c];
        double cell = dataset_cell(rows, row, of->column), span = of->high - of->low, d = 0;
        if (span > 0)
            d = (cell > of->high ? cell - of->high : cell < of->low ? cell - of->low : 0) / span;
        d = fmax(-MAX_SPANS, fmin(d, MAX_SPANS));
        double damping = 1 / (1 + d * d);
        variance += isnan(cell) ? of->unknown : (of->drift * damping + of->trend) * d * d;
        if (slopes)
            slopes[of->column] =
                d != 0 ? 2 * d / span * (of->drift * damping * damping + of->trend) : 0;
    }
    return variance;
}
