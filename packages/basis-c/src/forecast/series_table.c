#include "forecast/series_table.h"

#include <stdlib.h>

#include "base/numbers.h"

/* The level of fewer rows would be little more than one row's y. Their series counts as new. */
enum { MIN_SERIES_ROWS = 3 };

/* The past forecasts had a profile and weights that were fitted with hindsight. With this factor on
 * their errors, 90% intervals cover 0.9 on average over the suite "series" of bench/arena.py. */
static const double HINDSIGHT = 1.3;

/* Writes an entry for each value of one key, or with no such key one for all the series. Returns
 * how many. */
static size_t add_means(const series_outlook *series, size_t count, size_t key_count, size_t key,
                        series_outlook *means) {
    for (size_t s = 0; s < count; s++) {
        means[s] = series[s];
        for (size_t k = 0; k < key_count; k++)
            means[s].keys[k] = k == key ? series[s].keys[k] : ANY_KEY;
    }
    /* qsort may order equal entries in any way, so the sums go through the series themselves. */
    qsort(means, count, sizeof *means, series_compare);
    size_t found = 0;
    for (size_t s = 0; s < count; s++)
        if (!found || series_compare(&means[found - 1], &means[s]) != 0) {
            series_outlook blank = {0};
            for (size_t k = 0; k < key_count; k++)
                blank.keys[k] = means[s].keys[k];
            means[found++] = blank;
        }
    for (const series_outlook *each = series; each < series + count; each++) {
        series_outlook wanted = {0};
        for (size_t k = 0; k < key_count; k++)
            wanted.keys[k] = k == key ? each->keys[k] : ANY_KEY;
        series_outlook *mean = bsearch(&wanted, means, found, sizeof *means, series_compare);
        double share = 1 / ++mean->end; /* which counts them for now */
        mean->volatility += share * (each->volatility - mean->volatility);
        for (size_t k = 0; k < FORECAST_KNOTS; k++)
            mean->levels[k] += share * (each->levels[k] - mean->levels[k]);
    }
    for (size_t m = 0; m < found; m++)
        means[m].end = 0;
    return found;
}

/* How far the series' levels lie from that of them all. */
static double mean_distance(const series_outlook *series, size_t count, double all, bool relative) {
    double total = 0;
    for (size_t s = 0; s < count; s++)
        total += fabs(*series[s].levels - all);
    return total / (double)count / (relative ? fmax(all, FLT_EPSILON) : 1);
}

/* Returns how many have enough rows. */
static size_t list_series(job *work, const training_set *w, series_keys keys, const history *past,
                          const outlook *ahead, const double *seasons, series_outlook *series) {
    size_t *counts = scratch_new(work, past->series_count, 1, sizeof *counts), listed = 0;
    for (size_t i = 0; i < w->rows.rows && job_ok(work); i++) {
        size_t s = past->series_of[i];
        if (++counts[s] != MIN_SERIES_ROWS)
            continue;
        series_outlook *own = &series[listed++];
        for (size_t k = 0; k < keys.count; k++)
            own->keys[k] = series_key(w->variables[keys.variables[k]].values[i]);
        own->end = fmax(0, 1 - past->points[past->starts[s + 1] - 1].time);
        own->volatility = HINDSIGHT * ahead->volatilities[s];
        for (size_t k = 0; k < FORECAST_KNOTS; k++)
            own->levels[k] = ahead->levels[s * FORECAST_KNOTS + k];
        for (size_t month = 0; month < MONTHS && seasons; month++)
            own->seasons[month] = to_float32(seasons[s * MONTHS + month]);
    }
    return listed;
}

void tabulate_series(job *work, const training_set *w, series_keys keys, const history *past,
                     const outlook *ahead, const double *seasons, forecast_state *state) {
    scratch_mark mark = scratch_top(work);
    series_outlook *all = scratch_new(work, past->series_count, keys.count + 2, sizeof *all);
    size_t own = list_series(work, w, keys, past, ahead, seasons, all), count = own;
    if (!job_ok(work))
        return;
    for (size_t k = 0; k < keys.count && keys.count > 1; k++)
        count += add_means(all, own, keys.count, k, all + count);
    if (keys.count) {
        count += add_means(all, own, keys.count, keys.count, all + count);
        state->unknown = mean_distance(all, own, *all[count - 1].levels, past->multiplies);
    }
    qsort(all, count, sizeof *all, series_compare);
    for (series_outlook *each = all; each < all + count; each++) {
        each->end = to_float32(each->end);
        each->volatility = to_float32(each->volatility);
        for (size_t k = 0; k < FORECAST_KNOTS; k++)
            each->levels[k] = to_float32(each->levels[k]);
    }
    state->key_count = keys.count;
    for (size_t k = 0; k < keys.count; k++)
        state->key_columns[k] = w->variables[keys.variables[k]].of.column;
    state->growth = ahead->growth;
    state->year = seasons ? past->year : 0;
    state->series = memory_copy(work, all, count, sizeof *all);
    state->series_count = state->series ? count : 0;
    scratch_release(work, mark);
}
