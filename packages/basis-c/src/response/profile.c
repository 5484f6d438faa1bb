#include "response/profile.h"

#include "base/order.h"
#include "base/random.h"

/* Enough to place the outer levels within a third of their distance from the ends. */
enum { QUANTILE_ROWS = 1024 };

const double PROFILE_LEVELS[PROFILE_QUANTILES] = {0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1};

/* One row from each equal share of the weight, at a random place in it, so that rows in a periodic
 * order are not all met in one phase. */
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
    dataset sample = dataset_subset(work, rows, chosen, most, NULL);
    sample.weights = NULL;
    sample.class_weights = sample.row_weights = NULL;
    return sample;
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
