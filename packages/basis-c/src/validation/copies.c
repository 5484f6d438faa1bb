/* Copies of a row become one row of their total weight. Where equal inputs have different targets
 * and the weights are whole numbers, the table is one of counts, and its rows are split up again.
 */
#include "validation/copies.h"

#include <math.h>

#include "base/memory.h"
#include "data/matrix.h"
#include "data/repeats.h"

enum { MAX_SPLIT_ROWS = 1 << 15 };

static double count_of(const dataset *rows, size_t row) {
    return matrix_at(rows->weights, dataset_source_row(rows, row), 0);
}

static dataset split_counts(job *work, const dataset *rows) {
    double total = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        if (count_of(rows, row) != floor(count_of(rows, row)))
            return *rows;
        total += count_of(rows, row);
    }
    double per_part = fmax(1, total / MAX_SPLIT_ROWS);
    size_t capacity = rows->rows + MAX_SPLIT_ROWS, count = 0;
    size_t *sources = scratch_new(work, capacity, 1, sizeof *sources);
    double *weights = scratch_doubles(work, capacity, 1);
    for (size_t row = 0; row < rows->rows && job_ok(work); row++) {
        size_t parts = (size_t)ceil(count_of(rows, row) / per_part);
        for (size_t part = 0; part < parts; part++) {
            sources[count] = row;
            weights[count++] = dataset_weight(rows, row) / (double)parts;
        }
    }
    return dataset_subset(work, rows, sources, count, weights);
}

dataset independent_rows(job *work, const dataset *rows) {
    scratch_mark mark = scratch_top(work);
    repeats found = find_repeats(work, rows);
    if (found.count && found.count < rows->rows && !found.by_chance)
        return dataset_subset(work, rows, found.first_rows, found.count, found.weights);
    scratch_release(work, mark);
    return rows->weights && 4 * found.conflicts >= rows->rows ? split_counts(work, rows) : *rows;
}
