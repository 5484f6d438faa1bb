#include "forecast/history.h"

#include <float.h>

#include "forecast/breaks.h"
#include "validation/plan.h"

/* A level moves slowly, so finer steps than one in this many would add only work. */
enum { TIME_BINS = 1024 };

/* A level that multiplies is at least this share of its series' mean, so that y over it is finite.
 */
static const double LEAST_LEVEL = 0.02;
/* Draws the smoother's slope towards 0, as points this many widths away and on the level would. */
static const double SLOPE_RIDGE = 0.05;

history history_new(job *work, const training_set *w, const training_variable *time,
                    series_keys keys) {
    size_t rows = w->rows.rows, count = 0, occupied = 0;
    double span = time->high - time->low;
    bool yearly = w->rows.schema->column[time->of.column].cycles >> CYCLE_YEAR & 1;
    history past = {.points = scratch_new(work, rows, 1, sizeof(history_point)),
                    .point_of = scratch_new(work, rows, 1, sizeof(size_t)),
                    .times = scratch_doubles(work, rows, 1),
                    .year = yearly ? CYCLE_SECONDS[CYCLE_YEAR] / span : 0};
    past.series_of = number_series(work, w, keys, &past.series_count);
    past.starts = scratch_new(work, past.series_count + 1, 1, sizeof(size_t));
    scratch_mark mark = scratch_top(work);
    size_t *bins = scratch_new(work, rows, 2, sizeof *bins), *order = bins ? bins + rows : NULL;
    for (size_t i = 0; i < rows && job_ok(work); i++) {
        past.times[i] = isnan(time->values[i]) ? 0 : (time->values[i] - time->low) / span;
        bins[order[i] = i] = (size_t)(past.times[i] * (TIME_BINS - 1));
    }
    const size_t *ends = sort_by_key(work, order, rows, bins, TIME_BINS);
    for (size_t bin = 0; bin < TIME_BINS && ends; bin++)
        occupied += ends[bin] > (bin ? ends[bin - 1] : 0);
    past.step = 1 / fmax(1, (double)occupied - 1);
    sort_by_key(work, order, rows, past.series_of, past.series_count);
    for (size_t k = 0; k < rows && job_ok(work); k++) {
        size_t i = order[k], before = order[k - (k > 0)];
        count += k == 0 || past.series_of[i] != past.series_of[before] || bins[i] != bins[before];
        past.point_of[i] = count - 1;
        past.starts[past.series_of[i] + 1] = count;
    }
    scratch_release(work, mark);
    return past;
}

void history_measure(job *work, history *past, const folded_targets *on, const double *profile) {
    size_t count = past->starts[past->series_count];
    for (size_t p = 0; p < count; p++)
        past->points[p] = (history_point){0};
    for (size_t i = 0; i < on->targets.rows; i++) {
        history_point *point = &past->points[past->point_of[i]];
        double weight = on->weights[i] * (past->multiplies ? profile[i] : 1);
        point->weight += weight;
        point->time += weight * past->times[i];
        point->value += on->weights[i] * (on->targets.at[i] - (past->multiplies ? 0 : profile[i]));
    }
    for (history_point *point = past->points; point < past->points + count; point++) {
        point->time /= point->weight;
        point->value /= point->weight;
    }
    past->breaks = 0;
    for (size_t s = 0; s < past->series_count && job_continues(work, s); s++)
        past->breaks += find_breaks(work, past, past->points + past->starts[s],
                                    past->starts[s + 1] - past->starts[s]);
}

/* The value at `time` of the least-squares line through two sets of points. */
static double line_between(fading_line a, fading_line b, double time, double width) {
    double weight = a.weight + b.weight, share = b.weight / weight, link = a.weight * share;
    double across = b.time - a.time, up = b.value - a.value;
    double slope =
        (a.products + b.products + link * across * up) /
        (a.squares + b.squares + link * across * across + weight * pow(SLOPE_RIDGE * width, 2));
    return a.value + share * up + slope * (time - a.time - share * across);
}

/* The sums as they stand at the next point, which is left out of its own level. */
static fading_line carried(fading_line line, const history_point *from, const history_point *to,
                           double width) {
    if (from->segment != to->segment)
        return (fading_line){0};
    double decay = exp(-fabs(to->time - from->time) / width);
    line_add(&line, 1, from);
    line.weight *= decay;
    line.squares *= decay;
    line.products *= decay;
    return line;
}

void history_smooth(job *work, history *past, double width) {
    scratch_mark mark = scratch_top(work);
    fading_line *before = scratch_new(work, TIME_BINS, 1, sizeof *before);
    for (size_t s = 0; s < past->series_count && job_continues(work, s); s++) {
        history_point *points = past->points + past->starts[s];
        size_t count = past->starts[s + 1] - past->starts[s];
        fading_line after = {0}, all = {0};
        for (size_t p = 0; p < count; p++) {
            line_add(&all, 1, &points[p]);
            before[p] = p ? carried(before[p - 1], &points[p - 1], &points[p], width) : after;
        }
        double least = past->multiplies ? fmax(LEAST_LEVEL * all.value, FLT_EPSILON) : -DBL_MAX;
        for (size_t p = count; p-- > 0;) {
            if (p + 1 < count)
                after = carried(after, &points[p + 1], &points[p], width);
            bool alone = !(before[p].weight + after.weight > DBL_EPSILON * points[p].weight);
            points[p].level =
                fmax(least, alone ? points[p].value
                                  : line_between(before[p], after, points[p].time, width));
        }
    }
    scratch_release(work, mark);
}
