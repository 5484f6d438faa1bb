/* The window with the most rows is cut next. Of the cuts at each coordinate's median, that one is
 * taken whose sides lie farthest apart in the metric: with shares s and means μ, the largest
 * s₁·s₂·(μ₁ − μ₂)².
 */
#include "learners/kernel/windows.h"

#include <math.h>

#include "base/order.h"

/* A median is known well enough from these. */
enum { PROBED_ROWS = 512 };
/* The share of a window's rows that lie on the ramp, and so go to both sides. */
static const double OVERLAP = 0.05;

/* Rising. A value that many rows have goes wholly to the smaller side. */
static ramp middle_ramp(size_t axis, const weighted_value *sorted, size_t count) {
    size_t low = (size_t)((1 - OVERLAP) / 2 * (double)count), high = count - 1 - low;
    if (sorted[low].value < sorted[high].value)
        return (ramp){axis, sorted[low].value, sorted[high].value};
    double tied = sorted[low].value;
    while (low > 0 && sorted[low].value == tied)
        low--;
    while (high < count - 1 && sorted[high].value == tied)
        high++;
    bool upwards = sorted[high].value > tied && (count - high > low || sorted[low].value == tied);
    return upwards ? (ramp){axis, tied, sorted[high].value} : (ramp){axis, sorted[low].value, tied};
}

static double separation(const input_metric *metric, ramp cut, const weighted_value *sorted,
                         size_t count) {
    double mean = 0, upper = 0, covariance = 0, stretch = 1;
    if (!(cut.to > cut.from && isfinite(cut.to - cut.from)))
        return 0;
    for (size_t i = 0; i < count; i++) {
        double position = warp_value(metric->warps[cut.axis], sorted[i].value);
        double share = ramp_value(cut, sorted[i].value) / (double)count;
        mean += position / (double)count;
        upper += share;
        covariance += share * position;
    }
    if (metric->mixing.at) {
        const double *row = dense_row(metric->mixing, cut.axis);
        stretch = kernels_f64()->dot(row, row, metric->mixing.cols);
    }
    return stretch * pow(covariance - upper * mean, 2) / (upper * (1 - upper));
}

/* Its ends are equal if the rows are all alike. */
static ramp best_cut(const dataset *rows, const input_metric *metric, const size_t *inside,
                     size_t total) {
    weighted_value sorted[PROBED_ROWS];
    size_t count = min_size(total, PROBED_ROWS);
    ramp best = {0};
    double most = 0;
    for (size_t axis = 0; axis < rows->inputs && count; axis++) {
        for (size_t i = 0; i < count; i++)
            sorted[i] =
                (weighted_value){dataset_input(rows, inside[part_start(total, count, i)], axis), 1};
        sort_weighted(sorted, count);
        ramp cut = middle_ramp(axis, sorted, count);
        double gain = separation(metric, cut, sorted, count);
        if (gain > most) {
            most = gain;
            best = cut;
        }
    }
    return best;
}

size_t cut_windows(job *work, const dataset *rows, const input_metric *metric, size_t wanted,
                   window *windows) {
    scratch_mark mark = scratch_top(work);
    /* The rows of each window, or 0 for one that cannot be cut. */
    size_t *sizes = scratch_new(work, wanted, 1, sizeof *sizes), count = 1;
    size_t *inside = scratch_uninitialised(work, rows->rows, 1, sizeof *inside);
    if (!job_ok(work))
        return 0;
    windows[0] = (window){0};
    sizes[0] = rows->rows;
    while (count < wanted && job_poll(work)) {
        size_t largest = 0;
        for (size_t k = 0; k < count; k++)
            largest = sizes[k] > sizes[largest] ? k : largest;
        if (sizes[largest] == 0)
            break;
        window *upper = &windows[largest], *lower = &windows[count];
        ramp cut = best_cut(rows, metric, inside, window_rows(upper, rows, 0, rows->rows, inside));
        sizes[largest] = 0;
        if (cut.from == cut.to || upper->count == MAX_RAMPS)
            continue;
        *lower = *upper;
        upper->ramps[upper->count++] = cut;
        lower->ramps[lower->count++] = (ramp){cut.axis, cut.to, cut.from};
        sizes[largest] = window_rows(upper, rows, 0, rows->rows, inside);
        sizes[count++] = window_rows(lower, rows, 0, rows->rows, inside);
    }
    scratch_release(work, mark);
    return count;
}
