#include "ensemble/time_order.h"

#include "base/numbers.h"
#include "forecast/series.h"

enum { PERIODS = 25, MIN_ROWS = 2 * PERIODS, ROWS_PER_CELL = 4 };
/* Dates are surely times, so fewer of them will do. */
enum { MIN_DATES = 8, MIN_DATED_ROWS = 20, MIN_GIVEN_TIMES = 4 };

/* A date needs only to matter. A plain number must show a correlation that no one would ignore. */
static const double TIME_Z = 3, NUMBER_Z = 5, NUMBER_CORRELATION = 0.2;

typedef struct correlation {
    double value, z;
} correlation;

/* That of residuals which share one of many equal cells of the range. */
static correlation neighbour_correlation(job *work, const training_variable *of, size_t rows,
                                         const double *residuals) {
    scratch_mark mark = scratch_top(work);
    size_t cells = rows / ROWS_PER_CELL;
    struct {
        double count, sum, squares, fourths;
    } *sums = scratch_new(work, cells + 1, 1, sizeof *sums);
    for (size_t i = 0; i < rows && sums; i++) {
        if (isnan(of->values[i]))
            continue;
        size_t cell =
            (size_t)((of->values[i] - of->low) / (of->high - of->low) * (double)cells + 0.37);
        sums[cell].count++;
        sums[cell].sum += residuals[i];
        sums[cell].squares += pow(residuals[i], 2);
        sums[cell].fourths += pow(residuals[i], 4);
    }
    double products = 0, bound = 0, variance = 0;
    for (size_t cell = 0; cell <= cells && sums; cell++) {
        products += pow(sums[cell].sum, 2) - sums[cell].squares;
        bound += (sums[cell].count - 1) * sums[cell].squares;
        variance += 2 * (pow(sums[cell].squares, 2) - sums[cell].fourths);
    }
    scratch_release(work, mark);
    return variance > 0 ? (correlation){products / bound, products / sqrt(variance)}
                        : (correlation){0};
}

/* Times are counted in whole steps, or else the rows come in their order. */
static bool looks_like_time(const training_variable *of, const dataset *given) {
    bool whole = variable_is_whole(of), rising = true, falling = true;
    for (size_t i = 1; i < given->rows && !whole && (rising || falling); i++) {
        double step =
            dataset_cell(given, i, of->of.column) - dataset_cell(given, i - 1, of->of.column);
        rising &= !(step < 0);
        falling &= !(step > 0);
    }
    return whole || rising || falling;
}

/* The ramp ends at the next step of the time, which is the first that is surely a forecast. */
static horizon horizon_along(const training_variable *of) {
    return (horizon){SIDE_WITHIN, of->of.column, of->low, of->high, variable_least_step(of)};
}

/* The series of a panel may each move a lot, and yet cancel out. */
static bool is_panel(job *work, const training_set *w, const training_variable *time) {
    series_keys keys = find_series_keys(work, w, time);
    return keys.unique && keys.count;
}

static horizon order_of(job *work, const training_set *w, const double *residuals,
                        const double *evidence) {
    size_t rows = w->rows.rows;
    horizon found = {0};
    double best = -INFINITY;
    for (size_t v = 0; v < w->count && job_ok(work); v++) {
        const training_variable *of = &w->variables[v];
        bool time = column_is_time(&w->rows.schema->column[of->of.column]);
        if (of->of.kind != VARIABLE_NUMBER || of->weak || of->direction ||
            of->distinct_count < (time ? MIN_DATES : PERIODS) ||
            rows < (time ? MIN_DATED_ROWS : MIN_ROWS))
            continue;
        correlation near = neighbour_correlation(work, of, rows, residuals);
        bool ordered = time ? fmax(near.z, sqrt(evidence[v])) > TIME_Z || is_panel(work, w, of)
                            : near.z > NUMBER_Z && near.value > NUMBER_CORRELATION &&
                                  looks_like_time(of, w->all_rows);
        if (!ordered || near.value + time <= best)
            continue;
        best = near.value + time;
        found = horizon_along(of);
    }
    return found;
}

/* The caller's word is taken, if the column has a few times and the rows can be held out. */
static horizon given_order(const training_set *w, size_t column) {
    for (const training_variable *of = w->variables; of < w->variables + w->count; of++)
        if (of->of.kind == VARIABLE_NUMBER && of->of.column == column &&
            of->distinct_count >= MIN_GIVEN_TIMES && w->on.split.count)
            return horizon_along(of);
    return (horizon){0};
}

horizon find_time_order(job *work, const training_set *w, const additive_model *effects) {
    const column_roles *roles = w->rows.roles;
    if (roles->time || roles->timeless)
        return roles->time ? given_order(w, roles->time - 1) : (horizon){0};
    scratch_mark mark = scratch_top(work);
    dense residuals = effects_residuals(work, w, effects, NULL);
    double *own = scratch_doubles(work, residuals.rows, 1);
    horizon found = {0};
    for (size_t r = 0; r < searched_outputs(w) && found.side == SIDE_BOTH && job_ok(work); r++) {
        for (size_t i = 0; i < residuals.rows; i++)
            own[i] = dense_row(residuals, i)[r];
        found = order_of(work, w, own, effects->evidence);
    }
    scratch_release(work, mark);
    return found;
}

grouping group_by_period(job *work, const dataset *rows, horizon along) {
    size_t *groups = scratch_new(work, rows->rows, 1, sizeof *groups);
    scratch_mark mark = scratch_top(work);
    double *times = scratch_doubles(work, rows->rows, 1), borders[PERIODS + 1];
    for (size_t i = 0; i < rows->rows && times; i++)
        times[i] = dataset_cell(rows, i, along.column);
    training_variable of = summarise_values(work, times, rows->rows);
    size_t count = job_ok(work) ? variable_quantiles(&of, PERIODS + 1, borders) - 1 : 0;
    for (size_t i = 0; i < rows->rows && count; i++)
        groups[i] = isnan(times[i]) ? 0 : sorted_position(borders + 1, count - 1, times[i]);
    scratch_release(work, mark);
    return (grouping){.groups = groups, .count = count, .in_time = true};
}
