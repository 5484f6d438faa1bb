#include "members/column_variance.h"

#include <math.h>

/* Keeps the square finite. */
static const double MAX_SPANS = 1e12;

static double variance_at(const column_variance *of, double cell, double *derivative) {
    double span = of->high - of->low, d = 0;
    if (span > 0)
        d = (cell > of->high ? cell - of->high : cell < of->low ? cell - of->low : 0) / span;
    d = fmax(-MAX_SPANS, fmin(d, MAX_SPANS));
    double damping = 1 / (1 + d * d);
    if (derivative)
        *derivative = d != 0 ? 2 * d / span * (of->drift * damping * damping + of->trend) : 0;
    return isnan(cell) ? of->unknown : (of->drift * damping + of->trend) * d * d;
}

double column_variances_at(const column_variances *all, const dataset *rows, size_t row,
                           double *derivatives) {
    double variance = 0;
    for (size_t c = 0; c < all->count; c++) {
        size_t column = all->each[c].column;
        variance += variance_at(&all->each[c], dataset_cell(rows, row, column),
                                derivatives ? derivatives + column : NULL);
    }
    return variance;
}

double *column_variances_of_rows(job *work, const column_variances *all, const dataset *rows,
                                 size_t first, size_t count) {
    double *variances = scratch_doubles(work, count, 1), cells[256];
    for (size_t done = 0; done < count && variances; done += COUNT_OF(cells))
        for (size_t c = 0; c < all->count; c++) {
            column_variance of = all->each[c];
            size_t length = min_size(COUNT_OF(cells), count - done);
            double low = of.low < of.high ? of.low : -INFINITY,
                   high = of.low < of.high ? of.high : INFINITY;
            dataset_column(rows, first + done, length, of.column, cells);
            for (size_t i = 0; i < length; i++)
                if (!(cells[i] >= low && cells[i] <= high))
                    variances[done + i] += variance_at(&of, cells[i], NULL);
        }
    return variances;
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
