#include "validation/group_folds.h"

/* A metric cannot be learnt from fewer rows, so a few large groups each give several. */
enum { LEAST_ROWS = 128 };

/* Lists the rows of one fold, and returns their number. */
static size_t rows_in(const dataset *rows, size_t fold, size_t *chosen) {
    size_t count = 0;
    for (size_t i = 0; i < rows->rows; i++)
        if (dataset_group(rows, i) % GROUP_FOLDS == fold)
            chosen[count++] = i;
    return count;
}

group_folds group_folds_new(job *work, const feature_map *map, summary_form form,
                            const dataset *rows) {
    group_folds split = {.count = min_size(rows->group_count, GROUP_FOLDS)};
    for (size_t f = 0; f < split.count; f++)
        split.others[f] = summary_new(work, form, map->width, rows->outputs);
    for (size_t f = 0; f < split.count && job_ok(work); f++) {
        scratch_mark mark = scratch_top(work);
        size_t *chosen = scratch_new(work, rows->rows, 1, sizeof *chosen);
        dataset own =
            dataset_subset(work, rows, chosen, chosen ? rows_in(rows, f, chosen) : 0, NULL);
        summary sums = summary_new(work, form, map->width, rows->outputs);
        summary_add_rows(work, &sums, map, ALL_FLOAT64, &own, 0, own.rows);
        for (size_t other = 0; other < split.count; other++)
            if (other != f)
                summary_merge(work, &split.others[other], &sums);
        summary_free(&sums);
        scratch_release(work, mark);
    }
    return split;
}

void group_folds_free(group_folds *split) {
    for (size_t f = 0; f < split->count; f++)
        summary_free(&split->others[f]);
}

void group_folds_errors(job *work, const group_folds *split, const feature_map *map, double alpha,
                        const dataset *rows, dense errors) {
    scratch_mark start = scratch_top(work);
    size_t *chosen = scratch_new(work, rows->rows, 1, sizeof *chosen);
    /* Weights of zero have no leverage, which suits rows that are not in the summary. */
    double *weightless = scratch_doubles(work, rows->rows, 1);
    dense found = dense_of(scratch_doubles(work, rows->rows, errors.cols), rows->rows, errors.cols);
    scratch_mark mark = scratch_top(work);
    for (size_t f = 0; f < split->count && job_ok(work); f++) {
        dataset own = dataset_subset(work, rows, chosen, rows_in(rows, f, chosen), weightless);
        ridge_system system = ridge_system_new(work, map, &split->others[f]);
        ridge_system_factor(work, &system, alpha);
        ridge_left_out_errors(work, &system, &own, found.at);
        for (size_t i = 0; i < own.rows && job_ok(work); i++)
            for (size_t r = 0; r < errors.cols; r++)
                dense_row(errors, chosen[i])[r] = dense_row(found, i)[r];
        scratch_release(work, mark);
    }
    scratch_release(work, start);
}

dataset few_of_each_group(job *work, const dataset *rows) {
    size_t *taken = scratch_new(work, rows->group_count, 1, sizeof *taken);
    size_t *chosen = scratch_new(work, rows->rows, 1, sizeof *chosen), count = 0;
    size_t allowed = max_size(1, LEAST_ROWS / rows->group_count);
    for (size_t i = 0; i < rows->rows && job_ok(work); i++)
        if (taken[dataset_group(rows, i)]++ < allowed)
            chosen[count++] = i;
    return dataset_subset(work, rows, chosen, count, NULL);
}
