#include "training/rows.h"

#include "validation/copies.h"
#include "validation/sample.h"

/* A fit holds about 25 bytes per cell and 50 per score of these rows. */
enum { WORKING_CELLS = 1 << 23, MIN_WORKING_ROWS = 1 << 14, MAX_WORKING_ROWS = 1 << 19 };

/* As many rows are held out beside a sample as each of its folds has. */
enum { ROWS_PER_HELD_ROW = MAX_FOLDS };

size_t ensemble_row_limit(size_t columns, size_t outputs) {
    return min_size(max_size(WORKING_CELLS / (columns + 2 * outputs), MIN_WORKING_ROWS),
                    MAX_WORKING_ROWS);
}

size_t ensemble_drawn_rows(size_t columns, size_t outputs) {
    size_t limit = ensemble_row_limit(columns, outputs);
    return limit + limit / ROWS_PER_HELD_ROW;
}

/* Either the rows that are held out, or the others. `weights` is by the row of `drawn`. */
static dataset part_of(job *work, const dataset *drawn, const double *weights, bool held) {
    size_t *chosen = scratch_new(work, drawn->rows, 1, sizeof *chosen), count = 0;
    for (size_t i = 0; i < drawn->rows && chosen; i++)
        if ((i % (ROWS_PER_HELD_ROW + 1) == ROWS_PER_HELD_ROW) == held)
            chosen[count++] = i;
    dataset weighted = *drawn;
    weighted.row_weights = weights;
    return dataset_subset(work, &weighted, chosen, count, NULL);
}

static const double *own_weights(job *work, const dataset *rows) {
    double *weights = scratch_doubles(work, rows->rows, 1);
    for (size_t i = 0; i < rows->rows && weights; i++)
        weights[i] = rows->remote ? rows->remote->own_weights[dataset_source_row(rows, i)] *
                                        dataset_class_weight(rows, i)
                                  : dataset_weight(rows, i);
    return weights;
}

/* Replaces the working rows by a sample of at most `count`, of which some may be held out. */
static void draw_sample(job *work, size_t count, bool hold_out, double seed,
                        ensemble_rows *chosen) {
    dataset all = chosen->working;
    sample drawn = sample_draw(work, &all, seed, count - count / 5, count / 5);
    chosen->working = drawn.rows;
    chosen->working.row_weights = drawn.shares;
    row_draw *draw = hold_out ? scratch_new(work, 1, 1, sizeof *draw) : NULL;
    if (!draw)
        return;

    draw->all = all;

    draw->held = part_of(work, &drawn.rows, own_weights(work, &drawn.rows), true);
    draw->held_shares = part_of(work, &drawn.rows, drawn.shares, true).row_weights;
    chosen->working = part_of(work, &drawn.rows, drawn.shares, false);
    chosen->draw = draw;
}

ensemble_rows ensemble_rows_of(job *work, const dataset *rows, double seed) {
    size_t columns = rows->schema->columns, most = ensemble_row_limit(columns, rows->outputs),
           drawn = ensemble_drawn_rows(columns, rows->outputs);
    /* Rows of different groups are not copies, and those of one are held out together anyway. */
    ensemble_rows chosen = {rows,
                            .working = rows->group_count ? *rows : independent_rows(work, rows)};
    size_t count = chosen.working.rows;
    /* Rows that are held out at random would say nothing of new groups. */
    bool hold_out = rows->remote || (count >= drawn && !rows->group_count);
    chosen.sampled = count > most && !rows->remote;
    if ((count > most || hold_out) && job_ok(work))
        draw_sample(work, hold_out ? drawn : most, hold_out, seed, &chosen);
    chosen.together = job_ok(work) ? given_groups(work, &chosen.working) : (grouping){0};
    return chosen;
}
