/* Rank the distances of y from its median, d₁ ≥ d₂ ≥ …. In any tail that is no heavier than a power
 * law of index γ, the spacings k·ln(dₖ/dₖ₊₁) are at most exponential with mean γ (Rényi, 1953), and
 * their mean estimates γ (Hill, 1975). A spacing far beyond that parts the rows above it from all
 * that the others support. Those are strays, unless their inputs explain them, or they recur each
 * year as a holiday does.
 */
#include "ensemble/strays.h"

#include <stdlib.h>

#include "base/numbers.h"

/* More rows than these are a kind of their own. The next ones measure the tail. */
enum { MAX_STRAYS = 5, ROWS_PER_STRAY = 100, TAIL_ROWS = 20 };
/* Hill's estimate is itself uncertain, so chance passes this once in about 12,000 tails. */
static const double STRAY_SPACING = 12;
/* Tied values have no spacings to go by. */
static const double LEAST_RATIO = 4;

static size_t count_strays(const weighted_value *ranked, size_t rows) {
    for (size_t k = min_size(MAX_STRAYS, 1 + rows / ROWS_PER_STRAY); k > 0; k--) {
        /* The tail is no more than a quarter of the rows. */
        size_t tail = min_size(TAIL_ROWS, rows / 4);
        if (tail < TAIL_ROWS / 4 || ranked[k + tail].value == 0)
            continue;
        double index = 0, ratio = ranked[k - 1].value / ranked[k].value;
        for (size_t j = k; j < k + tail; j++)
            index += (double)(j + 1) * log(ranked[j].value / ranked[j + 1].value) / (double)tail;
        if (ratio > LEAST_RATIO && (double)k * log(ratio) > STRAY_SPACING * index)
            return k;
    }
    return 0;
}

/* Whether two times may be one holiday in different years: a date, the like of a fourth Thursday,
 * or a day that follows Easter. Two random days are that about once in a hundred. */
static bool is_anniversary(double first, double second) {
    if (!(fabs(first - second) > CYCLE_SECONDS[CYCLE_YEAR] / 2))
        return false;
    calendar_day a = calendar_day_of(first), b = calendar_day_of(second);
    return a.year_day == b.year_day || a.after_easter == b.after_easter ||
           (a.weekday == b.weekday && abs(a.year_day - b.year_day) < WEEKDAYS);
}

/* Whether one of the `count` farthest rows lies on an anniversary of this row. */
static bool recurs(const dataset *rows, const weighted_value *ranked, size_t count, size_t row) {
    for (size_t c = 0; c < rows->schema->columns; c++)
        for (size_t k = 0; k < count && column_is_time(&rows->schema->column[c]); k++)
            if (is_anniversary(dataset_cell(rows, row, c),
                               dataset_cell(rows, (size_t)ranked[k].weight, c)))
                return true;
    return false;
}

static void mark_strays(job *work, const training_set *w, const additive_model *effects, size_t r,
                        bool *stray) {
    size_t rows = w->rows.rows;
    scratch_mark mark = scratch_top(work);
    weighted_value *ranked = scratch_new(work, rows, 1, sizeof *ranked);
    if (!ranked)
        return;
    for (size_t i = 0; i < rows; i++)
        ranked[i].value = dense_row(w->on.targets, i)[r];
    sort_weighted(ranked, rows);
    double median = ranked[rows / 2].value;
    for (size_t i = 0; i < rows; i++)
        ranked[i] = (weighted_value){-fabs(dense_row(w->on.targets, i)[r] - median), (double)i};
    sort_weighted(ranked, rows);
    size_t count = count_strays(ranked, rows);
    for (size_t k = 0; k < count; k++) {
        size_t i = (size_t)ranked[k].weight;
        double error = dense_row(w->on.targets, i)[r] - dense_row(effects->held_out, i)[r];
        stray[i] |= fabs(error) > -ranked[k].value / 2 && !recurs(&w->rows, ranked, count, i);
    }
    scratch_release(work, mark);
}

dataset without_strays(job *work, const training_set *w, const additive_model *effects) {
    size_t rows = w->rows.rows, count = 0, *kept = scratch_new(work, rows, 1, sizeof *kept);
    bool *stray = scratch_new(work, rows, 1, sizeof *stray);
    for (size_t r = 0; r < w->on.targets.cols && job_ok(work); r++)
        mark_strays(work, w, effects, r, stray);
    for (size_t i = 0; i < rows && job_ok(work); i++)
        if (!stray[i])
            kept[count++] = i;
    return count < rows && job_ok(work) ? dataset_subset(work, &w->rows, kept, count, NULL)
                                        : w->rows;
}
