#include "validation/rarity.h"

#include <math.h>

#include "base/memory.h"
#include "base/random.h"

enum { PROBE_ROWS = 256 };

/* The part of the sample that a sparse column's exceptions should make up. */
static const double EXCEPTION_SHARE = 0.01;

static double *class_rarities(job *work, const dataset *rows) {
    double *by_class = scratch_doubles(work, rows->outputs, 1), total = 0;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        by_class[dataset_class(rows, row)] += dataset_weight(rows, row);
        total += dataset_weight(rows, row);
    }
    for (size_t c = 0; c < rows->outputs && job_ok(work); c++)
        by_class[c] = sqrt(total / by_class[c]);
    return by_class;
}

static bool is_exception(const dataset *rows, size_t row, sparse_column column) {
    return dataset_input(rows, row, column.index) != column.usual;
}

static bool seems_constant(const dataset *rows, sparse_column column) {
    random_stream stream = {0};
    for (size_t probe = 0; probe < PROBE_ROWS; probe++)
        if (is_exception(rows, (size_t)random_below(&stream, rows->rows), column))
            return false;
    return true;
}

static void find_sparse_columns(job *work, const dataset *rows, rarities *table) {
    sparse_column *columns = table->columns = scratch_new(work, rows->inputs, 1, sizeof *columns);
    size_t first_probe = (size_t)random_below(&(random_stream){0}, rows->rows), count = 0;
    for (size_t j = 0; j < rows->inputs && job_ok(work); j++) {
        sparse_column column = {j, dataset_input(rows, first_probe, j), 0};
        if (seems_constant(rows, column))
            columns[count++] = column;
    }
    for (size_t row = 0; row < rows->rows && count && job_continues(work, row); row++)
        for (size_t c = 0; c < count; c++)
            columns[c].boost += is_exception(rows, row, columns[c]);
    for (size_t c = 0; c < count; c++) {
        double exceptions = columns[c].boost;
        columns[c].boost = EXCEPTION_SHARE * (double)rows->rows / exceptions;
        if (exceptions > 0 && columns[c].boost > 1)
            columns[table->column_count++] = columns[c];
    }
}

rarities rarities_new(job *work, const dataset *rows, bool with_columns) {
    rarities table = {.by_class = rows->classes ? class_rarities(work, rows) : NULL};
    if (with_columns && job_ok(work))
        find_sparse_columns(work, rows, &table);
    return table;
}

double rarity_of(const rarities *table, const dataset *rows, size_t row) {
    double rarity = table->by_class ? table->by_class[dataset_class(rows, row)] : 1;
    for (size_t c = 0; c < table->column_count; c++)
        if (is_exception(rows, row, table->columns[c]))
            rarity = fmax(rarity, table->columns[c].boost);
    return rarity;
}
