#include "tuning/columns.h"

#include <float.h>
#include <math.h>

#include "base/matrix.h"
#include "base/order.h"
#include "base/parallel.h"

/* Thresholds are a little irregular, so that whole-numbered columns do not land exactly on them. */
static const double SKEWED = 2.0137, OUTLYING = 4.0137;

static double quantile(const weighted_value *sorted, size_t count, double level) {
    return sorted[(size_t)(level * (double)(count - 1) + 0.5)].value;
}

/* The distance from `centre` to the first quantile, on the way to the far end, that is not at it.
 */
static double first_gap(const weighted_value *sorted, size_t count, double centre, bool upwards) {
    double gap = 0;
    for (double rest = 0.75; gap <= 0 && rest * (double)count > 0.1; rest /= 2)
        gap = upwards ? quantile(sorted, count, 1 - rest) - centre
                      : centre - quantile(sorted, count, rest);
    return gap;
}

/* A long tail on one side makes the column logarithmic from its other end. Outliers alone are
 * pulled in from both sides. */
static column_warp bent_warp(const weighted_value *sorted, size_t count) {
    double median = quantile(sorted, count, 0.5);
    double below = median - quantile(sorted, count, 0.05);
    double above = quantile(sorted, count, 0.95) - median, body = fmax(below, above);
    if (body > SKEWED * fmin(below, above)) {
        double end = quantile(sorted, count, above > below ? 0.02 : 0.98);
        return (column_warp){end, first_gap(sorted, count, end, above > below), 1};
    }
    double reach = fmax(median - sorted[0].value, sorted[count - 1].value - median);
    return (column_warp){median, reach > OUTLYING * body ? body : 0, 1};
}

static column_warp warp_for(const weighted_value *sorted, size_t count, bool bend) {
    double low = sorted[0].value, high = sorted[count - 1].value;
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += sorted[i].value != sorted[i - 1].value;
    column_warp warp = bend && distinct > 3 ? bent_warp(sorted, count)
                                            : (column_warp){quantile(sorted, count, 0.5), 0, 1};
    double range = warp_value(warp, high) - warp_value(warp, low), sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double share = warp_value(warp, sorted[i].value) / range;
        sum += share / (double)count;
        squares += share * share / (double)count;
    }
    /* A column that is nearly always the same must not have its exceptions blown up. */
    double spread = sqrt(fmax(squares - sum * sum, 0));
    if (quantile(sorted, count, 0.25) == quantile(sorted, count, 0.75) || distinct == 2)
        spread = distinct == 2 ? 0.5 : fmax(spread, 0.25);
    warp.gain = 1 / (spread * range);
    /* Differences in the last bits are rounding, not information. */
    if (!isfinite(warp.gain) || high - low <= 8 * DBL_EPSILON * fabs(high))
        return (column_warp){low, 0, 0};
    return warp;
}

typedef struct survey {
    const dataset *rows;
    bool bend;
    column_warp *warps;
} survey;

static void survey_column(job *worker, void *context, size_t column) {
    const survey *all = context;
    size_t count = all->rows->rows;
    weighted_value *sorted = scratch_new(worker, count, 1, sizeof *sorted);
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++)
        sorted[i].value = matrix_at(all->rows->x, dataset_source_row(all->rows, i), column);
    sort_weighted(sorted, count);
    if (isfinite(sorted[count - 1].value - sorted[0].value))
        all->warps[column] = warp_for(sorted, count, all->bend);
    else
        job_reject(worker, "the range of column %zu of X overflows float64", column);
}

column_warp *standard_warps(job *work, const dataset *rows, bool bend) {
    survey all = {rows, bend, scratch_new(work, rows->inputs, 1, sizeof(column_warp))};
    parallel_for(work, rows->inputs, 2000 * (double)rows->rows * (double)rows->inputs,
                 survey_column, &all);
    return all.warps;
}
