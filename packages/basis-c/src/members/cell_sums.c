#include "members/cell_sums.h"

#include <string.h>

#include "base/numbers.h"

cell_sums cell_sums_new(job *work, size_t rows, size_t columns, size_t cells, size_t outputs) {
    size_t step = outputs == 1 ? 1 : round_up(outputs, kernels_f64()->lanes),
           count = min_size(rows, BINNED_ROWS);
    cell_sums all = {.sums = {scratch_doubles(work, count, step), count, outputs, step}};
    if (rows >= MIN_BINNED_ROWS) {
        all.table = scratch_doubles(work, cells, outputs);
        all.columns = scratch_new(work, columns, 1, sizeof *all.columns);
    }
    return all;
}

void bins_fill(bin_column *column, const double *borders, size_t border_count, const double *values,
               size_t count) {
    /* An indicator has one border, and most of a table's inputs may be indicators. */
    if (border_count == 1) {
        double border = *borders;
        for (size_t i = 0; i < count; i++)
            column->bins[i] = signed_bin(values[i] > border);
        return;
    }
    uint32_t positions[BINNED_ROWS];
    sorted_positions(borders, border_count, values, count, positions);
    for (size_t i = 0; i < count; i++)
        column->bins[i] = signed_bin(positions[i]);
}

void cell_sums_finish(const cell_sums *all, const double *gains, dense scores) {
    for (size_t i = 0; i < scores.rows; i++)
        for (size_t r = 0; r < scores.cols; r++)
            dense_row(scores, i)[r] += gains[r] * dense_row(all->sums, i)[r];
    memset(all->sums.at, 0, all->sums.rows * all->sums.step * sizeof(double));
}
