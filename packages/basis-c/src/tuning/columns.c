#include "tuning/columns.h"

#include <float.h>
#include <math.h>

#include "base/order.h"
#include "base/parallel.h"
#include "data/names.h"

/* A column is skewed if one side of its median reaches twice as far as the other. It has outliers
 * if an extreme lies 4 times as far out as its 5% and 95% quantiles. Its far values dwarf the rest
 * if they span 20 times the radius of its core. Each ratio is a little off the whole number, so
 * that rounding cannot decide the test for a column of whole numbers. */
static const double SKEWED = 2.0137, OUTLYING = 4.0137, DWARFING = 20.137;

typedef struct column {
    const weighted_value *sorted;
    size_t count;
} column;

static double quantile(column values, double level) {
    return values.sorted[(size_t)(level * (double)(values.count - 1) + 0.5)].value;
}

/* Where the distinct values crowd. A code such as −999 for "missing" counts once here, however many
 * rows have it. */
typedef struct core {
    size_t distinct;
    double centre, radius;
} core;

static core find_core(column values, weighted_value *spare) {
    core found = {0};
    for (size_t i = 0; i < values.count; i++)
        if (i == 0 || values.sorted[i].value != values.sorted[i - 1].value)
            spare[found.distinct++] = values.sorted[i];
    found.centre = quantile((column){spare, found.distinct}, 0.5);
    for (size_t i = 0; i < found.distinct; i++)
        spare[i].value = fabs(spare[i].value - found.centre);
    sort_weighted(spare, found.distinct);
    found.radius = spare[found.distinct / 2].value;
    return found;
}

/* The distance from `centre` to the first quantile, towards the far end, that is not at it. */
static double first_gap(column values, double centre, bool upwards) {
    double gap = 0;
    for (double rest = 0.75; gap <= 0 && rest * (double)values.count > 0.1; rest /= 2)
        gap = upwards ? quantile(values, 1 - rest) - centre : centre - quantile(values, rest);
    return gap;
}

/* A long tail on one side makes the column logarithmic from its other end. Outliers alone are
 * pulled in from both sides. */
static column_warp bend_by_quantiles(column values) {
    double median = quantile(values, 0.5);
    double below = median - quantile(values, 0.05), above = quantile(values, 0.95) - median;
    double body = fmax(below, above);
    if (body > SKEWED * fmin(below, above)) {
        double end = quantile(values, above > below ? 0.02 : 0.98);
        return (column_warp){end, first_gap(values, end, above > below), 1};
    }
    double reach = fmax(median - quantile(values, 0), quantile(values, 1) - median);
    return (column_warp){median, reach > OUTLYING * body ? body : 0, 1};
}

static column_warp bent_warp(column values, core crowd) {
    column_warp warp =
        crowd.distinct > 3 ? bend_by_quantiles(values) : (column_warp){crowd.centre, 0, 1};
    double linear_span = warp.knee > 0 ? fmax(warp.knee, fabs(warp.centre - crowd.centre))
                                       : quantile(values, 1) - quantile(values, 0);
    return linear_span > DWARFING * crowd.radius ? (column_warp){crowd.centre, crowd.radius, 1}
                                                 : warp;
}

static double warped_spread(column values, column_warp warp, size_t distinct) {
    double range = warp_value(warp, quantile(values, 1)) - warp_value(warp, quantile(values, 0));
    double sum = 0, squares = 0;
    for (size_t i = 0; i < values.count; i++) {
        double share = warp_value(warp, values.sorted[i].value) / range;
        sum += share / (double)values.count;
        squares += share * share / (double)values.count;
    }
    /* A column that is nearly always the same must not have its exceptions blown up. */
    double least = distinct == 2                                      ? 0.5
                   : quantile(values, 0.25) == quantile(values, 0.75) ? 0.25
                                                                      : 0;
    return range * fmax(sqrt(fmax(squares - sum * sum, 0)), least);
}

static column_warp warp_for(column values, bool bend, weighted_value *spare) {
    double low = quantile(values, 0), high = quantile(values, 1);
    /* Differences in the last bits are rounding, not information. */
    if (high - low <= 8 * DBL_EPSILON * fabs(high))
        return (column_warp){low, 0, 0};
    core crowd = find_core(values, spare);
    column_warp warp = bend ? bent_warp(values, crowd) : (column_warp){crowd.centre, 0, 1};
    double spread = warped_spread(values, warp, crowd.distinct);
    /* With no bend to tame them, far values are left far, so that the rest keep their detail. */
    if (!bend && spread > DWARFING * crowd.radius)
        spread = 3 * crowd.radius;
    warp.gain = 1 / spread;
    return warp;
}

typedef struct survey {
    const dataset *rows;
    bool bend;
    column_warp *warps;
} survey;

static void survey_column(job *worker, void *context, size_t index) {
    const survey *all = context;
    size_t count = all->rows->rows;
    weighted_value *sorted = scratch_new(worker, count, 2, sizeof *sorted);
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++)
        sorted[i].value = dataset_input(all->rows, i, index);
    sort_weighted(sorted, count);
    double range = sorted[count - 1].value - sorted[0].value;
    if (isfinite(range))
        all->warps[index] = warp_for((column){sorted, count}, all->bend, sorted + count);
    if (!isfinite(range))
        job_reject(worker, "the range of column %s of X overflows float64",
                   phrase_of_input(all->rows, index).text);
    else if (!isfinite(all->warps[index].gain))
        job_reject(worker,
                   "column %s of X varies by too little for float64 to scale it; rescale it",
                   phrase_of_input(all->rows, index).text);
}

column_warp *standard_warps(job *work, const dataset *rows, bool bend) {
    survey all = {rows, bend, scratch_new(work, rows->inputs, 1, sizeof(column_warp))};
    parallel_for(work, rows->inputs, 2000 * (double)rows->rows * (double)rows->inputs,
                 survey_column, &all);
    return all.warps;
}
