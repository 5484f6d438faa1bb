/* The shift at a point is the mean of a run of points from it on, less that of the run before it.
 * A break is a shift that is
 *
 * - far larger than the series' usual shifts,
 * - the largest near it,
 * - lasting, in that nearly all points of each run are on their own side of it, and
 * - not repeated a year earlier or later, since that would be a season.
 */
#include "forecast/breaks.h"

enum { MIN_RUN = 3, RUNS_PER_SERIES = 32 };

/* In usual shifts. A random walk's shifts are normal, and never come near it. */
static const double BREAK_SIZE = 6;
static const double LEAST_LASTING_SHARE = 0.9, SEASONAL_SHARE = 0.4;

typedef struct shifts {
    const history_point *points;
    size_t count, run;
    double *values; /* per point, with noise of a more even size */
    double *sizes,
        *middles; /* per point: its shift less the usual one, and the mean of both runs */
} shifts;

/* The latest shift matters most, so near the end the run after a point may be half as long. */
static size_t last_tried(const shifts *all) {
    return all->count - max_size(MIN_RUN, all->run / 2);
}

static size_t run_end(const shifts *all, size_t p) {
    return min_size(p + all->run, all->count);
}

static double median_size(const double *values, size_t count, double *room) {
    for (size_t i = 0; i < count; i++)
        room[i] = fabs(values[i]);
    return select_smallest(room, count, count / 2);
}

static bool is_lasting(const shifts *all, size_t p) {
    size_t agreeing = 0;
    for (size_t q = p - all->run; q < run_end(all, p); q++)
        agreeing += (all->values[q] - all->middles[p]) * all->sizes[p] * (q < p ? -1 : 1) > 0;
    return (double)agreeing >= LEAST_LASTING_SHARE * (double)(all->run + run_end(all, p) - p);
}

static bool stands_alone(const shifts *all, size_t p, double year) {
    for (size_t q = all->run; q <= last_tried(all); q++) {
        double ratio = all->sizes[q] / all->sizes[p];
        double apart = fabs(all->points[q].time - all->points[p].time);
        bool near = q + all->run > p && q < p + all->run;
        if (near ? ratio > 1 || (ratio == 1 && q < p)
                 : fabs(apart - year) < year / 24 && ratio > SEASONAL_SHARE)
            return false;
    }
    return true;
}

/* Sets the sizes and middles, and returns the deviation of the sizes. Where most of a series is
 * constant that is 0, so each point's own noise is considered too. */
static double measure_shifts(shifts *all, double *room) {
    size_t run = all->run, last = last_tried(all);
    for (size_t p = run; p <= last; p++) {
        double before = 0, after = 0;
        for (size_t q = p - run; q < p; q++)
            before += all->values[q] / (double)run;
        for (size_t q = p; q < run_end(all, p); q++)
            after += all->values[q] / (double)(run_end(all, p) - p);
        room[p - run] = all->sizes[p] = after - before;
        all->middles[p] = (before + after) / 2;
    }
    size_t count = last - run + 1;
    double trend = select_smallest(room, count, count / 2);
    for (size_t p = run; p <= last; p++)
        all->sizes[p] -= trend;
    return DEVIATIONS_PER_MEDIAN * median_size(all->sizes + run, count, room);
}

/* The deviation that the noise near a point would give to its shift. */
static double local_deviation(const shifts *all, size_t p) {
    double squares = 0, run = (double)all->run;
    for (size_t q = p - all->run + 1; q < run_end(all, p); q++)
        squares += q == p ? 0 : pow(all->values[q] - all->values[q - 1], 2);
    double after = (double)(run_end(all, p) - p);
    return sqrt(squares / (run + after - 2) * (1 / run + 1 / after) / 2);
}

size_t find_breaks(job *work, const history *past, history_point *points, size_t count) {
    size_t run = max_size(MIN_RUN, count / RUNS_PER_SERIES), found = 0;
    if (count < 6 * run)
        return 0;
    scratch_mark mark = scratch_top(work);
    double *room = scratch_doubles(work, count, 4);
    if (!room)
        return 0;
    shifts all = {points, count, run, room + count, room + 2 * count, room + 3 * count};
    for (size_t p = 0; p < count; p++)
        all.values[p] = past->multiplies ? sqrt(points[p].value) : points[p].value;
    double usual = measure_shifts(&all, room);
    for (size_t p = run; p < count; p++) {
        double size = fabs(all.sizes[p]);
        found += size > BREAK_SIZE * usual && size > BREAK_SIZE * local_deviation(&all, p) &&
                 is_lasting(&all, p) && stands_alone(&all, p, past->year);
        points[p].segment = found;
    }
    scratch_release(work, mark);
    return found;
}
