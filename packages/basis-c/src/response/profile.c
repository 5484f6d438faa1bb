#include "response/profile.h"

#include "base/order.h"
#include "base/random.h"
#include "data/levels.h"

/* This many rows give a share to within two percentage points. */
enum { COUNTED_ROWS = 4096 };

/* How far beyond its training range a cell is still familiar, as a share of that range. For a
 * normal column that ends near five standard deviations. For a time it allows any reasonable
 * forecast. */
static const double NUMBER_MARGIN = 0.25, TIME_MARGIN = 0.5;

/* A column that numbers the rows is taken for an id only if its importance is below this. */
static const double MOST_ID_IMPORTANCE = 0.1;

const double PROFILE_LEVELS[PROFILE_QUANTILES] = {0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1};

static dataset unweighted(dataset rows) {
    rows.weights = NULL;
    rows.class_weights = rows.row_weights = NULL;
    return rows;
}

/* The total weight is cut into equal parts, and one row is drawn at random from each. A fixed
 * stride could meet rows that repeat in a cycle always at the same point of it. */
dataset profile_sample(job *work, const dataset *rows, size_t most) {
    if (rows->rows <= most && !dataset_is_weighted(rows))
        return *rows;
    size_t *chosen = scratch_new(work, most, 1, sizeof *chosen), row = 0;
    double total = 0, passed = 0;
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++)
        total += dataset_weight(rows, i);
    random_stream stream = {0};
    for (size_t i = 0; i < most && job_ok(work); i++) {
        double due = ((double)i + random_uniform(&stream)) / (double)most * total;
        while (row + 1 < rows->rows && passed + dataset_weight(rows, row) < due)
            passed += dataset_weight(rows, row++);
        chosen[i] = row;
    }
    return unweighted(dataset_subset(work, rows, chosen, most, NULL));
}

void column_profile_measure(job *work, const dataset *rows, column_profile *of) {
    if (column_has_levels(&rows->schema->column[of->column]))
        return;
    scratch_mark mark = scratch_top(work);
    dataset sample = profile_sample(work, rows, QUANTILE_ROWS);
    weighted_value *values = scratch_new(work, sample.rows, 1, sizeof *values);
    if (!job_ok(work))
        return;
    size_t count = 0;
    for (size_t i = 0; i < sample.rows; i++) {
        values[count] = (weighted_value){dataset_cell(&sample, i, of->column) + 0.0, 1};
        count += isnan(values[count].value) ? 0 : 1;
    }
    of->gap_share = 1 - (double)count / (double)sample.rows;
    order_values(values, count);
    for (size_t q = 0; q < PROFILE_QUANTILES; q++)
        of->quantiles[q] = count ? order_quantile(values, count, PROFILE_LEVELS[q])
                                 : rows->schema->column[of->column].fill;
    scratch_release(work, mark);
}

census_plan column_profile_plan(const column_profile *of, const column_schema *column) {
    double low = of->quantiles[0], high = of->quantiles[PROFILE_QUANTILES - 1];
    double margin = (column_is_time(column) ? TIME_MARGIN : NUMBER_MARGIN) * (high - low);
    return (census_plan){PROFILE_QUANTILES, of->quantiles, low - margin, high + margin};
}

static double stored_share(double share) {
    return ceil(fmin(share, 1) / SHARE_STEP) * SHARE_STEP;
}

/* The share of new rows that will be unfamiliar, as if each of `total` rows were left out in turn
 * (Good, 1953). A level of two rows would then have one, which is too few to keep it. */
static double unfamiliar_share(const column_schema *column, const census *found, double total) {
    double count = found->unfamiliar, placed = share_among(found->placed, found->rows) * total;
    for (size_t l = 0; l < column->levels && l < found->count && !column_is_scale(column); l++) {
        double seen = found->at_most[l] - found->below[l];
        double rows = found->rows == total ? seen : rint(column->known->shares[l] * placed);
        count += rows <= 2 && column_level(column, (double)l).length ? seen : 0;
    }
    return share_among(count, found->rows);
}

/* `plain` is a sample of `total` distinct rows. `weighted` was drawn from all rows by their
 * weights, and is NULL if that is no different. */
static void measure_usual(job *work, double total, const dataset *plain, const dataset *weighted,
                          column_profile *of) {
    const column_schema *column = &plain->schema->column[of->column];
    scratch_mark mark = scratch_top(work);
    census_plan plan = column_profile_plan(of, column);
    census own = census_take(work, plain, of->column, plan);
    census other = weighted ? census_take(work, weighted, of->column, plan) : own;
    of->usual.gaps =
        stored_share(fmax(share_among(own.gaps, own.rows), share_among(other.gaps, other.rows)));
    of->usual.unfamiliar = stored_share(
        fmax(unfamiliar_share(column, &own, total), share_among(other.unfamiliar, other.rows)));
    of->usual.leeway = stored_share(census_distance(&own, &other));
    for (size_t q = 0; q < own.count && !column_has_levels(column); q++)
        of->usual.at_most[q] = stored_share(share_among(own.at_most[q], own.placed));
    scratch_release(work, mark);
}

profile profile_new(job *work, const dataset *rows, size_t scores, size_t error_width) {
    const schema *table = rows->schema;
    profile all = {.each = memory_new(work, table->columns, 1, sizeof(column_profile)),
                   .error_width = error_width,
                   .held_out_errors = memory_doubles(work, error_width, 1)};
    scratch_mark mark = scratch_top(work);
    dataset sample = profile_sample(work, rows, QUANTILE_ROWS);
    for (size_t c = 0; c < table->columns && job_poll(work); c++) {
        column_profile *of = &all.each[all.count++];
        of->column = c;
        of->means = memory_doubles(work, scores, 1);
        of->errors = memory_doubles(work, profile_slots(&table->column[c]), error_width);
        column_profile_measure(work, &sample, of);
    }
    scratch_release(work, mark);
    return all;
}

void profile_count(job *work, profile *all, const dataset *rows, const dataset *distinct) {
    scratch_mark mark = scratch_top(work);
    bool differ = dataset_is_weighted(rows) || distinct->rows < rows->rows;
    dataset plain = unweighted(*distinct);
    plain = profile_sample(work, &plain, COUNTED_ROWS);
    dataset weighted = differ ? profile_sample(work, rows, COUNTED_ROWS) : plain;
    all->counted_rows = rows->group_count ? min_size(plain.rows, rows->group_count) : plain.rows;
    for (size_t c = 0; c < all->count && job_poll(work); c++)
        measure_usual(work, (double)distinct->rows, &plain, differ ? &weighted : NULL,
                      &all->each[c]);
    scratch_release(work, mark);
}

/* Whole numbers that rise with every row. */
static bool numbers_rows(const dataset *rows, size_t column) {
    const column_schema *of = &rows->schema->column[column];
    bool rises = !column_has_levels(of) && !column_is_time(of);
    for (size_t i = 1; i < rows->rows && rises; i++) {
        double cell = dataset_cell(rows, i, column);
        rises = cell == floor(cell) && cell > dataset_cell(rows, i - 1, column);
    }
    return rises;
}

void profile_excuse_ids(profile *all, const dataset *rows) {
    for (column_profile *of = all->each; of < all->each + all->count; of++)
        if (of->importance < MOST_ID_IMPORTANCE && numbers_rows(rows, of->column))
            of->usual.unfamiliar = of->usual.leeway = 1;
}

void column_profile_free(column_profile *of) {
    memory_free(of->means);
    memory_free(of->errors);
}

void profile_free(profile *all) {
    for (size_t c = 0; c < all->count; c++)
        column_profile_free(&all->each[c]);
    memory_free(all->each);
    memory_free(all->held_out_errors);
    *all = (profile){0};
}

column_profile *profile_find(const profile *all, size_t column) {
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all->each[middle].column < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low < all->count && all->each[low].column == column ? &all->each[low] : NULL;
}
