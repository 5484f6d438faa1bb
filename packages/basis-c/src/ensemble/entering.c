#include "ensemble/entering.h"

#include "ensemble/fit_network.h"
#include "ensemble/fit_thresholds.h"

/* Grids hold a value per output in each box, and follow one output at a time. */
enum { MAX_GRID_OUTPUTS = 64, GRID_VALUES = 140000 };

/* More rows than usual support more detail, so they get more grids and longer steps. */
static const double MAX_GROWTH = 2.5, MAX_RATE = 0.3;

static void enter_kernel(job *work, const workset *w, const embedding *space,
                         const groundwork *under, bool on_effects, const entrant *earlier,
                         weighed *all) {
    entrant *kernel = &all->entrants[all->count++];
    *kernel = fit_kernel(work, w, space, under, on_effects, earlier);
    if (!job_ok(work))
        return;
    if (!all->first_kernel.part.map) {
        all->first_kernel = *kernel;
        all->first_kernel.patches = (member_sum){0};
        all->landmarks = entrant_landmarks(kernel);
        all->first_kernel.part = (member){.map = map_retain(kernel->part.map)};
    }
    if (loss_is_for_labels(w->on.loss))
        entrant_calibrate(work, &w->on, on_effects ? under->effects : under->trends, kernel);
}

/* A flag for gaps is the same for every number, and so is free. */
static const int *directions_of(job *work, const workset *w, const embedding *space) {
    int *directions = scratch_new(work, space->points.cols, 1, sizeof *directions);
    for (size_t j = 0; j < space->points.cols && directions; j++)
        if (space->axes.each[j].kind == COORDINATE_VALUE)
            directions[j] = w->variables[space->owners[j]].direction;
    return directions;
}

/* A kernel cannot be monotone, so it lacks the constrained columns and adds to their effects. */
static void enter_unconstrained_kernel(job *work, const workset *w, const groundwork *under,
                                       const entrant *earlier, weighed *all) {
    workset rest = workset_unconstrained(work, w);
    embedding space = embedding_new(work, &rest);
    if (job_ok(work) && space.points.cols)
        enter_kernel(work, &rest, &space, under, true, earlier, all);
    coordinates_free(&space.axes);
}

static void enter_grids(job *work, const workset *w, const embedding *space,
                        const groundwork *under, weighed *all) {
    size_t outputs = w->on.targets.cols;
    size_t depth = (size_t)MAX_CUTS - (outputs > 3) - (outputs > 12);
    double growth = fmax(1, fmin(sqrt((double)w->rows.rows / USUAL_ROWS), MAX_GROWTH));
    boosting how = {
        depth,
        min_size((size_t)(growth * (double)w->effort->max_grids), GRID_VALUES / (outputs << depth)),
        fmin(growth * w->effort->rate, MAX_RATE)};
    binned_inputs inputs = bin_points(work, space->points);
    inputs.directions = w->rows.directions ? directions_of(work, w, space) : NULL;
    int variants = w->effort->grids_on_effects || w->rows.directions ? 2 : 1;
    for (int on_effects = 0; on_effects < variants && job_ok(work); on_effects++) {
        entrant *grids = &all->entrants[all->count++];
        *grids = fit_thresholds(work, &w->on, &space->axes, &inputs,
                                on_effects ? under->effects : under->trends, how);
        grids->on_effects = on_effects;
    }
}

void enter_others(job *work, const workset *w, const groundwork *under, const entrant *earlier,
                  weighed *all) {
    workset strong = workset_strong(work, w);
    embedding space = embedding_new(work, &strong);
    if (job_ok(work) && space.points.cols) {
        job_progress(work, 0.1);
        if (w->rows.directions)
            enter_unconstrained_kernel(work, &strong, under, earlier, all);
        else
            enter_kernel(work, &strong, &space, under, false, earlier, all);
        if (w->effort->kernel_on_effects && !w->rows.directions && job_ok(work))
            enter_kernel(work, &strong, &space, under, true, NULL, all);
        if (w->rows.directions && w->on.targets.cols == 1 && job_ok(work))
            all->entrants[all->count++] =
                fit_network(work, &strong, &space, directions_of(work, &strong, &space), under);
        job_progress(work, 0.7);
        if (w->on.targets.cols <= MAX_GRID_OUTPUTS && job_ok(work))
            enter_grids(work, &strong, &space, under, all);
    }
    coordinates_free(&space.axes);
    if (strong.count == w->count || !job_ok(work))
        return;
    /* Many columns may each say a little, as in a picture or a spectrum. */
    if (w->rows.directions) {
        enter_unconstrained_kernel(work, w, under, NULL, all);
        return;
    }
    space = embedding_new(work, w);
    if (job_ok(work))
        enter_kernel(work, w, &space, under, false, NULL, all);
    coordinates_free(&space.axes);
}
