#include "training/rows.h"

#include "validation/copies.h"
#include "validation/sample.h"

/* A fit holds about 25 bytes per cell and 50 per score of these rows. */
enum { WORKING_CELLS = 1 << 23, MIN_WORKING_ROWS = 1 << 14, MAX_WORKING_ROWS = 1 << 19 };

static dataset sampled_rows(job *work, const dataset *rows, size_t count, double seed) {
    sample drawn = sample_draw(work, rows, seed, count - count / 5, count / 5);
    drawn.rows.row_weights = drawn.shares;
    return drawn.rows;
}

size_t ensemble_row_limit(size_t columns, size_t outputs) {
    return min_size(max_size(WORKING_CELLS / (columns + 2 * outputs), MIN_WORKING_ROWS),
                    MAX_WORKING_ROWS);
}

ensemble_rows ensemble_rows_of(job *work, const dataset *rows, double seed) {
    size_t columns = rows->schema->columns, most = ensemble_row_limit(columns, rows->outputs);
    dataset working = *rows;
    /* Rows of different groups are not copies, and those of one are held out together anyway. */
    if (!rows->group_count)
        working = independent_rows(work, &working);
    bool sampled = working.rows > most;
    if (sampled && job_ok(work))
        working = sampled_rows(work, &working, most, seed);
    return (ensemble_rows){rows, working, sampled,
                           .together = job_ok(work) ? given_groups(work, &working) : (grouping){0}};
}
