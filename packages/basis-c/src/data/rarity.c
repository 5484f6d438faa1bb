#include "data/rarity.h"

#include <math.h>

#include "base/memory.h"

/* A forgotten level, whose cell is −1, takes the place of the usual value. */
enum { STRATUM_GAP, STRATUM_USUAL, FIRST_PART };

/* The most of the sample that one column's rare strata, or the rare classes, may take. */
static const double RARE_SHARE = 0.25;

static inline double *stratum_of(const column_strata *of, double cell) {
    if (isnan(cell))
        return of->rarities + STRATUM_GAP;
    if (!of->parts)
        return of->rarities + (ptrdiff_t)cell + FIRST_PART;
    if (cell == of->usual)
        return of->rarities + STRATUM_USUAL;
    double part = (cell / 2 - of->low / 2) * of->parts_per_half;
    return of->rarities + FIRST_PART + (part < (double)of->parts ? (size_t)part : of->parts - 1);
}

void shares_to_rarities(double *values, size_t count, double wanted) {
    double used = 0;
    for (size_t s = 0; s < count; s++)
        used += values[s] > 0;
    for (size_t s = 0; s < count; s++)
        values[s] = fmax(1, fmin(wanted, RARE_SHARE / used) / fmax(values[s], LEAST_SHARE));
}

static size_t strata_count(const dataset *rows, const column_strata *of, size_t column) {
    return FIRST_PART + (of->parts ? of->parts : rows->schema->column[column].levels);
}

rarities rarities_new(job *work, const dataset *rows, size_t parts, double wanted) {
    size_t columns = rows->x->cols;
    column_strata *each = scratch_new(work, columns, 1, sizeof *each);
    double *cells = scratch_doubles(work, columns, 1), total = 0;
    for (size_t c = 0; c < columns && job_ok(work); c++) {
        bool by_level = rows->schema && column_has_levels(&rows->schema->column[c]);
        each[c] = (column_strata){INFINITY, -INFINITY, .parts = by_level ? 0 : parts};
        each[c].rarities = scratch_doubles(work, strata_count(rows, &each[c], c), 1);
    }
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        total += dataset_weight(rows, i);
        dataset_cells(rows, i, cells);
        const double *cell = cells;
        for (column_strata *of = each; of < each + columns; of++, cell++) {
            of->low = *cell < of->low ? *cell : of->low;
            of->high = *cell > of->high ? *cell : of->high;
            of->usual = of->lead ? of->usual : *cell;
            of->lead = of->lead == 0 || *cell == of->usual ? of->lead + 1 : of->lead - 1;
        }
    }
    for (size_t c = 0; c < columns && job_ok(work); c++) {
        /* The vote of a column without a majority ends on a value of no importance. */
        each[c].usual = 2 * each[c].lead > rows->rows ? each[c].usual : NAN;
        each[c].parts_per_half = (double)parts / (each[c].high / 2 - each[c].low / 2);
    }
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        double share = dataset_weight(rows, i) / total;
        dataset_cells(rows, i, cells);
        for (size_t c = 0; c < columns; c++)
            *stratum_of(&each[c], cells[c]) += share;
    }
    for (size_t c = 0; c < columns && job_ok(work); c++)
        shares_to_rarities(each[c].rarities, strata_count(rows, &each[c], c), wanted);
    return job_ok(work) ? (rarities){each, cells} : (rarities){0};
}

double rarity_of(const rarities *table, const dataset *rows, size_t row) {
    double most = 1;
    if (table->columns)
        dataset_cells(rows, row, table->cells);
    for (size_t c = 0; table->columns && c < rows->x->cols; c++) {
        double rarity = *stratum_of(&table->columns[c], table->cells[c]);
        most = rarity > most ? rarity : most;
    }
    return most;
}
