/* A column's *bulk* is the range that is left without its few outermost rows at each end. A cell is
 * outlying if it lies further from the bulk than the bulk is wide. Among a thousand normal values,
 * that is beyond 7.7 standard deviations. A long tail widens the bulk, and so mostly stays. */
#include "model/outliers.h"

#include <math.h>

#include "base/memory.h"
#include "base/order.h"
#include "base/sizes.h"
#include "data/repeats.h"

enum {
    /* As many rows as a blend has can hide each other, so one fewer are left out at each end. In a
     * small table that would leave too narrow a bulk, so it is at most one row in twenty. */
    MOST_OUTER_ROWS = 4,
    ROWS_PER_OUTER_ROW = 20,
    /* Fewer rows have no bulk. */
    LEAST_ROWS = 8,
};

/* Sorts a column's cells into `sorted`, without gaps and copies of a row. Returns their number. */
static size_t distinct_cells(const digest *all, size_t c, const double *hashes,
                             weighted_value *sorted) {
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < all->rows; i++)
        if (!isnan(digest_row(all, i)[c]))
            sorted[count++] = (weighted_value){digest_row(all, i)[c], hashes[i]};
    sort_weighted(sorted, count);
    for (size_t i = 0; i < count; i++)
        if (!kept || sorted[i].weight != sorted[kept - 1].weight)
            sorted[kept++] = sorted[i];
    return kept;
}

/* Halves cannot overflow. */
static bool is_outlying(double cell, cell_bounds bulk) {
    return fmax(cell / 2 - bulk.high / 2, bulk.low / 2 - cell / 2) > bulk.high / 2 - bulk.low / 2;
}

/* A row that is to be dropped gets a weight of 0. */
static cell_bounds treat_column(digest *all, size_t c, const weighted_value *sorted, size_t count) {
    if (count < LEAST_ROWS)
        return (cell_bounds){-INFINITY, INFINITY};
    size_t outer = min_size(max_size(count / ROWS_PER_OUTER_ROW, 1), MOST_OUTER_ROWS);
    cell_bounds bulk = {sorted[outer].value, sorted[count - 1 - outer].value};
    for (size_t i = 0; i < all->rows; i++) {
        double *cell = digest_row(all, i) + c;
        if (*digest_blended(all, i) != 0 || !is_outlying(*cell, bulk))
            continue;
        if (c >= all->table->columns)
            *digest_weight(all, i) = 0;
        *cell = fmax(bulk.low, fmin(*cell, bulk.high));
    }
    const weighted_value *first = sorted, *last = sorted + count - 1;
    while (is_outlying(first->value, bulk))
        first++;
    while (is_outlying(last->value, bulk))
        last--;
    return (cell_bounds){first[0].value / 2 + first[1].value / 2,
                         last[0].value / 2 + last[-1].value / 2};
}

cell_bounds *remove_outliers(job *work, digest *all) {
    size_t columns = all->table->columns, width = columns + all->targets, kept = 0;
    cell_bounds *bounds = scratch_new(work, width, 1, sizeof *bounds);
    scratch_mark mark = scratch_top(work);
    weighted_value *sorted = scratch_new(work, all->rows, 1, sizeof *sorted);
    double *hashes = scratch_doubles(work, all->rows, 1);
    for (size_t i = 0; i < all->rows && hashes; i++)
        hashes[i] = (double)(hash_cells(digest_row(all, i), width) >> 12);
    for (size_t c = 0; c < width && job_poll(work); c++) {
        bool coded =
            c < columns ? column_has_levels(&all->table->column[c]) : all->table->labels.count > 0;
        bounds[c] =
            treat_column(all, c, sorted, coded ? 0 : distinct_cells(all, c, hashes, sorted));
    }
    for (size_t i = 0; i < all->rows; i++)
        if (*digest_weight(all, i) > 0)
            memmove(digest_row(all, kept++), digest_row(all, i),
                    digest_width(all) * sizeof(double));
    all->rows = kept;
    scratch_release(work, mark);
    return bounds;
}
