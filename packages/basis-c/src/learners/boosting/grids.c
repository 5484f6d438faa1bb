/* Boosted grids, for jumps and for interactions among a few variables. A grid is an oblivious tree:
 * every box so far gets the same next cut. */
#include <string.h>

#include "learners/boosting/monotone_grid.h"
#include "learners/learner.h"
#include "members/grid_member.h"

enum { MAX_SEARCH_ROWS = 1 << 15, MIN_SEARCH_INPUTS = 4, MAX_SEARCH_INPUTS = 128 };
/* A box stands on several rows, so that it is no person. */
enum { MIN_BOX_ROWS = 3 };
/* A grid holds a value per output in each box. These keep a file's grids within 140 kB. */
enum { MAX_GRID_OUTPUTS = 64, GRID_VALUES = 140000 };
/* Searches on part of the rows and inputs, with noise on their gains, keep the grids from all
 * following the same chance pattern. */
static const double SEARCHED_SHARE = 0.6875, GAIN_NOISE = 0.5;
/* More rows than usual support more detail, so they get more grids and longer steps. */
static const double MAX_GROWTH = 2.5, MAX_RATE = 0.3;
/* Under constraints the trees stand aside, so grids get more steps, each this many times shorter.
 */
static const double CONSTRAINED_PARTS = 2;

typedef struct grid_settings {
    size_t depth;
    float draws[2 * MAX_BINS];
} grid_settings;

/* Lists a random part of the inputs that have a border, and returns how many. */
static size_t sample_inputs(const boosting_step *step, size_t *listed) {
    size_t all = 0;
    for (size_t j = 0; j < step->inputs->count; j++)
        if (step->inputs->each[j].border_count)
            listed[all++] = j;
    size_t count =
        min_size(min_size(all, MAX_SEARCH_INPUTS),
                 max_size(MIN_SEARCH_INPUTS, (size_t)ceil(SEARCHED_SHARE * (double)all)));
    for (size_t c = 0; c < count; c++) {
        size_t other = c + (size_t)random_below(step->stream, all - c), input = listed[other];
        listed[other] = listed[c];
        listed[c] = input;
    }
    return count;
}

static void search(job *worker, const void *context, const boosting_step *step, void *shape,
                   uint8_t *boxes) {
    const grid_settings *own = context;
    size_t *listed = scratch_new(worker, step->inputs->count, 1, sizeof *listed);
    size_t count = listed ? sample_inputs(step, listed) : 0;
    grid_problem problem = {step->inputs,   listed,        count,      own->depth, step->gradients,
                            step->searched, step->penalty, GAIN_NOISE, own->draws};
    if (count)
        grid_search(worker, &problem, step->stream, shape, boxes);
    else
        memset(boxes, 0, step->inputs->rows);
}

static void constrain(const void *context, const void *shape, const int *directions, dense values,
                      dense weights, double penalty) {
    isotonic_grid(shape, ((const grid_settings *)context)->depth, directions, values, weights,
                  penalty);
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

static void keep_grids(job *work, const boosted *found, size_t depth, size_t outputs,
                       thresholds *sum) {
    *sum = thresholds_new(work, found->count, depth, outputs);
    if (!job_ok(work))
        return;
    const bin_cut *cuts = (const bin_cut *)found->shapes;
    for (size_t c = 0; c < found->count * depth; c++)
        sum->cuts[c] = (cut){(uint32_t)cuts[c].input,
                             found->inputs->each[cuts[c].input].borders[cuts[c].border]};
    memcpy(sum->values, found->values, found->count * outputs << depth);
    memcpy(sum->steps, found->steps, found->count * sizeof *sum->steps);
}

static base_model fit(job *work, const learner_input *input) {
    const training_set *w = input->set;
    size_t outputs = w->on.targets.cols;
    grid_settings own = {.depth = (size_t)MAX_CUTS - (outputs > 3) - (outputs > 12)};
    random_stream stream = {~w->on.seed};
    for (size_t i = 0; i < COUNT_OF(own.draws); i++)
        own.draws[i] = (float)(sqrt(12) * (random_uniform(&stream) - 0.5));
    double growth = fmax(1, fmin(sqrt((double)w->rows.rows / USUAL_ROWS), MAX_GROWTH));
    double parts = w->rows.directions ? CONSTRAINED_PARTS : 1;
    boosting how = {.cells = (size_t)1 << own.depth,
                    .max_count = min_size((size_t)(parts * growth * (double)w->effort->max_grids),
                                          GRID_VALUES / (outputs << own.depth)),
                    .rate = fmin(growth * w->effort->rate, MAX_RATE) / parts,
                    .least_rows = MIN_BOX_ROWS,
                    .max_channels = 1,
                    .searched_share = SEARCHED_SHARE,
                    .max_searched_rows = MAX_SEARCH_ROWS,
                    .shape_size = own.depth * sizeof(bin_cut),
                    .context = &own,
                    .search = search,
                    .constrain = constrain};
    base_model fitted = base_model_new(work, &GRID_MEMBER, w);
    scratch_mark mark = scratch_top(work);
    const binned_inputs *inputs = bin_encoding(work, input->space, &w->on.split);
    if (!job_ok(work))
        return fitted;
    boosted found = boosting_solve(work, inputs, &w->on, input->offsets, &how, fitted.held_out);
    grid_state *part = fitted.members.members->state;
    keep_grids(work, &found, own.depth, outputs, &part->grids);
    part->axes = used_axes(work, &input->space->axes, &part->grids);
    grids_compile(work, part);
    if (!found.count)
        sum_free(&fitted.members);
    scratch_release(work, mark);
    return fitted;
}

static bool applies(const training_set *w) {
    return w->effort->grids || w->rows.directions || w->on.targets.cols > MAX_TREE_OUTPUTS;
}

static bool second_applies(const training_set *w) {
    return w->effort->grids_on_effects || w->rows.directions;
}

const learner GRIDS_LEARNER = {"grids", .sees = WITH_CONSTRAINED, .max_outputs = MAX_GRID_OUTPUTS,
                               applies, fit};
const learner GRIDS_ON_EFFECTS_LEARNER = {"grids_on_effects",       .on_effects = true,
                                          .sees = WITH_CONSTRAINED, .max_outputs = MAX_GRID_OUTPUTS,
                                          second_applies,           fit};
