#include "ensemble/fit_thresholds.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"

/* Scanning a border costs about as much as summing this many rows. */
static const double ROWS_PER_BIN = 100;
enum { MIN_BINS = 64 };

typedef struct binning {
    dense points;
    binned_inputs *made;
} binning;

/* Each border lies midway between a quantile and the next value above it. */
static void bin_input(job *worker, void *context, size_t j) {
    const binning *all = context;
    size_t rows = all->points.rows;
    double *values = scratch_uninitialised(worker, rows, 1, sizeof *values);
    for (size_t i = 0; i < rows && values; i++)
        values[i] = dense_row(all->points, i)[j];
    series of = series_new(worker, values, rows);
    if (!job_ok(worker))
        return;
    double *borders = dense_row(all->made->borders, j);
    size_t count = series_quantiles(&of, all->made->borders.cols, borders) - 1;
    for (size_t b = 0, next = 0; b < count; b++) {
        while (of.distinct[next].value <= borders[b])
            next++;
        borders[b] += (of.distinct[next].value - borders[b]) / 2;
    }
    all->made->border_counts[j] = count;
    for (size_t i = 0; i < rows; i++)
        all->made->bins[j * binned_step(rows) + i] =
            (uint8_t)sorted_position(borders, count, values[i]);
}

binned_inputs bin_points(job *work, dense points) {
    size_t bins =
        min_size(MAX_BINS, max_size(MIN_BINS, (size_t)((double)points.rows / ROWS_PER_BIN)));
    binned_inputs made = {points.rows,
                          points.cols,
                          scratch_new(work, points.cols, binned_step(points.rows), 1),
                          scratch_new(work, points.cols, 1, sizeof(size_t)),
                          dense_scratch(work, points.cols, bins),
                          NULL};
    parallel_for(work, points.cols, 500 * (double)points.rows * (double)points.cols, bin_input,
                 &(binning){points, &made});
    return made;
}

/* Keeps only the coordinates that some grid cuts. */
static coordinates used_axes(job *work, const coordinates *axes, thresholds *sum) {
    size_t *places = scratch_new(work, axes->encoder.width, 2, sizeof *places), count = 0;
    if (!places)
        return (coordinates){0};
    size_t *chosen = places + axes->encoder.width, cuts = sum->grids * sum->depth;
    for (size_t c = 0; c < cuts; c++)
        places[sum->cuts[c].input] = 1;
    for (size_t j = 0; j < axes->encoder.width; j++)
        if (places[j])
            chosen[places[j] = count++] = j;
    for (size_t c = 0; c < cuts; c++)
        sum->cuts[c].input = (uint32_t)places[sum->cuts[c].input];
    return coordinates_select(work, axes, chosen, count);
}

entrant fit_thresholds(job *work, const folded_targets *on, const coordinates *axes,
                       const binned_inputs *inputs, dense offsets, boosting how) {
    size_t outputs = on->targets.cols;
    entrant fitted = {.part = {.kind = &THRESHOLDS_MEMBER, .outputs = outputs},
                      .held_out = scores_scratch(work, validated_rows(&on->split), outputs)};
    if (!job_ok(work))
        return fitted;
    scratch_mark mark = scratch_top(work);
    fitted.part.grids = boosting_solve(work, inputs, on, offsets, how, fitted.held_out);
    fitted.part.axes = used_axes(work, axes, &fitted.part.grids);
    for (size_t i = 0; i < fitted.held_out.rows; i++)
        kernels_f64()->add_scaled(dense_row(fitted.held_out, i), -1, dense_row(offsets, i),
                                  outputs);
    scratch_release(work, mark);
    return fitted;
}
