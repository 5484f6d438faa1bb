#include "members/column_variance.h"

#include <math.h>

/* Keeps the square finite. */
static const double MAX_SPANS = 1e12;

double column_variances_at(const column_variances *all, const dataset *rows, size_t row,
                           double *derivatives) {
    double variance = 0;
    for (size_t c = 0; c < all->count; c++) {
        const column_variance *of = &all->each[c];
        double cell = dataset_cell(rows, row, of->column), span = of->high - of->low, d = 0;
        if (span > 0)
            d = (cell > of->high ? cell - of->high : cell < of->low ? cell - of->low : 0) / span;
        d = fmax(-MAX_SPANS, fmin(d, MAX_SPANS));
        double damping = 1 / (1 + d * d);
        variance += isnan(cell) ? of->unknown : (of->drift * damping + of->trend) * d * d;
        if (derivatives)
            derivatives[of->column] =
                d != 0 ? 2 * d / span * (of->drift * damping * damping + of->trend) : 0;
    }
    return variance;
}

enum { FIELDS = 5 };

void column_variances_write(writer *out, const column_variances *all) {
    write_u32(out, all->count);
    for (size_t c = 0; c < all->count; c++) {
        column_variance of = all->each[c];
        write_u32(out, of.column);
        write_doubles(out, (double[]){of.low, of.high, of.drift, of.trend, of.unknown}, FIELDS);
    }
}

column_variances column_variances_read(reader *in, const schema *table) {
    size_t count = read_count(in, FIELDS * sizeof(double));
    column_variances all = {0, memory_new(in->work, count, 1, sizeof(column_variance))};
    while (all.count < count && job_ok(in->work)) {
        size_t column = read_below(in, table->columns, "column");
        double v[FIELDS];
        read_doubles_into(in, v, FIELDS, "variances");
        require_valid(in, v[0] <= v[1] && v[2] >= 0 && v[3] >= 0 && v[4] >= 0, "variance");
        all.each[all.count++] = (column_variance){column, v[0], v[1], v[2], v[3], v[4]};
    }
    return all;
}
