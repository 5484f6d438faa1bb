/* Boosted grids, for jumps and for interactions among a few variables. */
#include "learners/boosting/grids.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "learners/learner.h"
#include "members/grid_member.h"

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
    training_variable of = summarise_values(worker, values, rows);
    if (!job_ok(worker))
        return;
    double *borders = dense_row(all->made->borders, j);
    size_t count = variable_quantiles(&of, all->made->borders.cols, borders) - 1;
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

/* Grids hold a value per output in each box, and follow one output at a time. */
enum { MAX_GRID_OUTPUTS = 64, GRID_VALUES = 140000 };
/* More rows than usual support more detail, so they get more grids and longer steps. */
static const double MAX_GROWTH = 2.5, MAX_RATE = 0.3;

static base_model fit(job *work, const learner_input *input) {
    const training_set *w = input->set;
    size_t outputs = w->on.targets.cols;
    size_t depth = (size_t)MAX_CUTS - (outputs > 3) - (outputs > 12);
    double growth = fmax(1, fmin(sqrt((double)w->rows.rows / USUAL_ROWS), MAX_GROWTH));
    boosting how = {
        depth,
        min_size((size_t)(growth * (double)w->effort->max_grids), GRID_VALUES / (outputs << depth)),
        fmin(growth * w->effort->rate, MAX_RATE)};
    base_model fitted = base_model_new(work, &GRID_MEMBER, w);
    scratch_mark mark = scratch_top(work);
    binned_inputs inputs = bin_points(work, input->space->points);
    inputs.directions = input->space->directions;
    if (!job_ok(work))
        return fitted;
    grid_state *part = fitted.members.members->state;
    part->grids = boosting_solve(work, &inputs, &w->on, input->offsets, how, fitted.held_out);
    part->axes = used_axes(work, &input->space->axes, &part->grids);
    for (size_t i = 0; i < fitted.held_out.rows; i++)
        kernels_f64()->add_scaled(dense_row(fitted.held_out, i), -1, dense_row(input->offsets, i),
                                  outputs);
    if (!part->grids.grids)
        sum_free(&fitted.members);
    scratch_release(work, mark);
    return fitted;
}

static bool second_applies(const training_set *w) {
    return w->effort->grids_on_effects || w->rows.directions;
}

const learner GRIDS_LEARNER = {"grids", .is_monotone = true, .max_outputs = MAX_GRID_OUTPUTS,
                               .fit = fit};
const learner GRIDS_ON_EFFECTS_LEARNER = {"grids_on_effects",  .on_effects = true,
                                          .is_monotone = true, .max_outputs = MAX_GRID_OUTPUTS,
                                          second_applies,      fit};
