#include "response/census.h"

#include "data/levels.h"

/* A cell this close to a cut, relative to its size, is that value after float32 or JSON. */
static const double ROUNDING = 1e-6;
/* But never more than this share of the range. */
static const double MOST_ROUNDING = 1e-4;

/* A missing cell reads as an unknown level unless training had several, so the texts must tell. */
static double count_missing(job *work, const dataset *rows, size_t column) {
    scratch_mark mark = scratch_top(work);
    basis_column source = matrix_column(rows->x, column);
    factor found = factor_of(work, &source, rows);
    size_t missing = found.missing.rows;
    for (const factor_value *each = found.values; each < found.values + found.count; each++)
        if (each->value.text && level_set_reads_as_gap(work, rows->schema->column[column].known,
                                                       slice_trimmed(slice_of(each->value.text))))
            missing += each->rows;
    scratch_release(work, mark);
    return (double)missing;
}

static void count_levels(job *work, const dataset *rows, size_t column, census *found) {
    const column_schema *of = &rows->schema->column[column];
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        double cell = dataset_cell(rows, i, column);
        if (!isnan(cell))
            found->at_most[(size_t)cell]++;
    }
    for (size_t l = 0; l < found->count; l++) {
        found->below[l] = found->placed;
        found->at_most[l] = found->placed += found->at_most[l];
    }
    found->gaps = count_missing(work, rows, column);
    bool gaps_are_placed = of->levels && !column_level(of, 0).length;
    found->unfamiliar = fmax(0, found->rows - found->placed - (gaps_are_placed ? 0 : found->gaps));
}

static void count_quantities(job *work, const dataset *rows, size_t column, census_plan plan,
                             census *found) {
    /* Large values that lie close together, as times do, must still be told apart. */
    double span = plan.high - plan.low, most = span > 0 ? MOST_ROUNDING * span : INFINITY;
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        double cell = dataset_cell(rows, i, column), error = fmin(ROUNDING * fabs(cell), most);
        if (isnan(cell))
            continue;
        found->placed++;
        found->unfamiliar += cell + error < plan.low || cell - error > plan.high;
        found->least = cell < found->least ? cell : found->least;
        found->largest = cell > found->largest ? cell : found->largest;
        for (size_t k = 0; k < plan.cut_count; k++) {
            found->below[k] += cell + error < plan.cuts[k];
            found->at_most[k] += cell - error <= plan.cuts[k];
        }
    }
    found->gaps = found->rows - found->placed;
}

census census_take(job *work, const dataset *rows, size_t column, census_plan plan) {
    const column_schema *of = &rows->schema->column[column];
    size_t count = column_has_levels(of) ? of->levels : plan.cut_count;
    census found = {
        .rows = (double)rows->rows, .count = count, .least = INFINITY, .largest = -INFINITY};
    found.below = scratch_doubles(work, count, 1);
    found.at_most = scratch_doubles(work, count, 1);
    if (!job_ok(work))
        return (census){0};
    if (column_has_levels(of))
        count_levels(work, rows, column, &found);
    else if (column_is_quantity(of))
        count_quantities(work, rows, column, plan, &found);
    return found;
}

double census_distance(const census *a, const census *b) {
    double distance = fabs(share_among(a->gaps, a->rows) - share_among(b->gaps, b->rows));
    for (size_t k = 0; k < a->count && k < b->count; k++) {
        double up_to =
            share_among(a->at_most[k], a->placed) - share_among(b->at_most[k], b->placed);
        double before = share_among(a->below[k], a->placed) - share_among(b->below[k], b->placed);
        distance = fmax(distance, fmax(fabs(up_to), fabs(up_to - before)));
    }
    return distance;
}
