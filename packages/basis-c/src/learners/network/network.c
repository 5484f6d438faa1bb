/* Trained networks, for smooth interactions among many variables, and for those with constrained
 * ones, which a kernel cannot have.
 *
 * Each network leaves out one validated fold. They advance together, in rounds, until their
 * held-out loss falls no more. Each then learns a little longer from all rows, and the model is
 * their mean.
 */
#include <string.h>

#include "base/parallel.h"
#include "data/matrix.h"
#include "learners/learner.h"
#include "learners/network/training.h"
#include "tuning/columns.h"

enum {
    MAX_NETWORK_OUTPUTS = 64,
    /* On fewer rows a kernel is about as good, and networks would be most of the time of a fit. */
    MIN_NETWORK_ROWS = 128,
    /* Below this, twice the units gained nothing on the arena's tables. Constraints need them,
       since only half the units may read a constrained input. */
    LARGE_ROWS = 40000,
    MAX_NETWORKS = 2 * MAX_FOLDS,
    /* Waves and indicators each add a row to the first layer, which takes most of the time. */
    WAVE_BUDGET = 96,
    WAVES_PER_NUMBER = 6,
    INDICATOR_BUDGET = 192,
    MAX_INDICATED_LEVELS = 32,
    WARP_ROWS = 2048,
    MIN_ROUND_STEPS = 24,
    PATIENCE = 3,
    /* The last stretch, on all rows, is this many times shorter than the rest. Nothing can stop it
       early. */
    FINISHING_PARTS = 4,
};

/* A third of this rate left errors 1% higher on the arena's tables. */
static const double LEARNING_RATE = 0.015;

/* Few rows need many steps more than they need quick ones. */
static size_t batch_size(size_t rows) {
    return rows < 4000 ? 32 : rows < LARGE_ROWS ? 64 : 128;
}

/* The encoding has indicators only for a few levels. A network can afford more, and its first layer
 * then learns an embedding of each level. */
static size_t indicated_levels(const training_variable *of, size_t limit) {
    return !of->of.pair && of->levels > MAX_INDICATORS && of->levels <= limit ? of->levels : 0;
}

static coordinates choose_axes(job *work, const learner_input *input,
                               const training_variable ***sources) {
    const training_set *w = input->set;
    size_t own = input->space->points.cols, limit = 2 * MAX_INDICATED_LEVELS, count = SIZE_MAX;
    while (count > INDICATOR_BUDGET) {
        limit /= 2;
        count = 0;
        for (size_t v = 0; v < w->count; v++)
            count += indicated_levels(&w->variables[v], limit);
    }
    coordinates axes = coordinates_new(work, own + count);
    *sources = scratch_new(work, own + count, 1, sizeof **sources);
    for (size_t j = 0; j < own && job_ok(work); j++)
        axes.each[j] = coordinate_copy(work, &input->space->axes.each[j]);
    for (size_t v = 0, j = own; v < w->count && job_ok(work); v++)
        for (size_t level = 0; level < indicated_levels(&w->variables[v], limit); level++, j++) {
            axes.each[j] =
                (coordinate){w->variables[v].of, COORDINATE_INDICATOR, .low = (double)level};
            (*sources)[j] = &w->variables[v];
        }
    return axes;
}

/* Waves suit a number that has many values. Under constraints the networks are the only smooth
 * member with all the inputs, and are smoother without them. */
static void choose_inputs(job *work, const learner_input *input, network_state *state) {
    dense points = input->space->points;
    size_t inputs = state->axes.encoder.width, numbers = 0;
    basis_matrix x = matrix_of_rows(points.at, min_size(points.rows, WARP_ROWS), points.cols,
                                    points.step * max_size(1, points.rows / WARP_ROWS));
    const column_warp *warps =
        standard_warps(work, &(dataset){.x = &x, .rows = x.rows, .inputs = x.cols}, true);
    state->warps = memory_new(work, inputs, 1, sizeof *state->warps);
    state->wave_counts = memory_new(work, inputs, 1, 1);
    for (size_t j = 0; j < inputs && job_ok(work); j++) {
        const coordinate *axis = &state->axes.each[j];
        state->warps[j] = axis->kind == COORDINATE_INDICATOR || axis->kind == COORDINATE_GAP
                              ? (column_warp){0, 0, 1}
                              : warps[j];
        bool varied = false;
        for (size_t i = 2; i < x.rows && axis->kind == COORDINATE_VALUE && !varied; i++) {
            double a = matrix_at(&x, i - 2, j), b = matrix_at(&x, i - 1, j),
                   c = matrix_at(&x, i, j);
            varied = a != b && b != c && a != c;
        }
        numbers += state->wave_counts[j] = varied && !input->space->directions;
    }
    for (size_t j = 0; j < inputs && job_ok(work); j++)
        state->waves += state->wave_counts[j] *=
            (uint8_t)min_size(WAVES_PER_NUMBER, WAVE_BUDGET / max_size(numbers, 1));
}

static float *warped_points(job *work, const learner_input *input, const network_state *state,
                            const training_variable **sources, size_t fold) {
    size_t rows = input->space->points.rows, inputs = state->axes.encoder.width;
    float *points = scratch_uninitialised(work, rows, inputs, sizeof *points);
    for (size_t i = 0; i < rows && job_continues(work, i); i++)
        for (size_t j = 0; j < inputs; j++) {
            double value = sources[j]
                               ? coordinate_of_value(&state->axes.each[j], sources[j]->values[i])
                               : encoding_at(input->space, &input->set->on.split, fold, i, j);
            points[i * inputs + j] =
                (float)fmax(-1e3, fmin(warp_value(state->warps[j], value), 1e3));
        }
    return points;
}

typedef struct committee {
    const folded_targets *on;
    trainee nets[MAX_NETWORKS];
    dense scores[MAX_NETWORKS]; /* of each one's fold; empty once it learns from all rows */
    size_t count, steps;
} committee;

static void advance(job *worker, void *context, size_t n) {
    committee *all = context;
    const folds *split = &all->on->split;
    trainee_learn(worker, &all->nets[n], all->steps);
    dense_clear(all->scores[n]);
    trainee_add_scores(worker, &all->nets[n], split->start[n % split->validated],
                       (double)split->validated / (double)all->count, all->scores[n]);
}

/* Writes the mean of each fold's networks. */
static double held_out_loss(const committee *all, dense offsets, dense means, double *spare) {
    const folded_targets *on = all->on;
    double loss = 0;
    dense_clear(means);
    for (size_t n = 0; n < all->count; n++)
        kernels_f64()->add_scaled(dense_row(means, on->split.start[n % on->split.validated]), 1,
                                  all->scores[n].at, all->scores[n].rows * means.cols);
    for (size_t i = 0; i < means.rows; i++) {
        for (size_t r = 0; r < means.cols; r++)
            spare[r] = dense_row(means, i)[r] + dense_row(offsets, i)[r];
        loss +=
            on->weights[i] * loss_deviance(on->loss, means.cols, spare, dense_row(on->targets, i));
    }
    return loss;
}

/* Returns the number of rounds that did best. */
static size_t train(job *work, committee *all, const network_problem *problem, size_t rounds,
                    dense held_out) {
    dense means = scores_scratch(work, held_out.rows, held_out.cols);
    double *spare = scratch_doubles(work, held_out.cols, 1);
    double least = job_ok(work) ? held_out_loss(all, problem->offsets, means, spare) : 0;
    double flops = 6 * (double)(all->count * all->steps * problem->batch) *
                   (double)(problem->units * (problem->inputs + problem->waves + problem->units));
    size_t best = 0;
    for (size_t done = 1; done <= min_size(rounds, best + best / 4 + PATIENCE) && job_ok(work);
         done++) {
        parallel_for(work, all->count, flops, advance, all);
        double loss = job_ok(work) ? held_out_loss(all, problem->offsets, means, spare) : INFINITY;
        if (!(loss < least))
            continue;
        least = loss;
        best = done;
        dense_assign(held_out, as_is(means));
        for (size_t n = 0; n < all->count; n++)
            trainee_mark_best(&all->nets[n]);
    }
    for (size_t n = 0; n < all->count && best && job_ok(work); n++) {
        trainee_return_to_best(&all->nets[n]);
        trainee_leave_out(&all->nets[n], 0, 0);
        all->scores[n].rows = 0;
    }
    all->steps = all->steps * best / FINISHING_PARTS;
    parallel_for(work, best ? all->count : 0, flops, advance, all);
    return best;
}

static base_model fit(job *work, const learner_input *input) {
    const training_set *w = input->set;
    const folds *split = &w->on.split;
    size_t rows = w->rows.rows, outputs = w->on.targets.cols;
    base_model fitted = base_model_new(work, &NETWORK_MEMBER, w);
    if (!job_ok(work))
        return fitted;
    network_state *state = fitted.members.members->state;
    const training_variable **sources;
    state->axes = choose_axes(work, input, &sources);
    choose_inputs(work, input, state);
    size_t inputs = state->axes.encoder.width;
    /* The warps see every row's level means, so they are the one thing that is tuned on all rows.
     */
    if (input->restart && job_ok(work))
        memcpy(state->warps, input->restart, inputs * sizeof *state->warps);
    fitted.restart = job_ok(work)
                         ? scratch_copy(work, (const double *)state->warps, inputs * WARP_VALUES)
                         : NULL;
    scratch_mark mark = scratch_top(work);
    int *directions =
        input->space->directions ? scratch_new(work, inputs, 1, sizeof *directions) : NULL;
    for (size_t j = 0; j < input->space->points.cols && directions; j++)
        directions[j] = input->space->directions[j];
    state->units = w->effort->network_units * (rows < LARGE_ROWS && !directions ? 1 : 2);
    network_problem problem = {
        &w->on,           input->offsets,     inputs,     state->waves, state->units,
        batch_size(rows), state->wave_counts, directions, LEARNING_RATE};
    committee all = {&w->on, .count = round_up(max_size(1, w->effort->networks), split->validated),
                     .steps = max_size(MIN_ROUND_STEPS,
                                       min_size(rows / problem.batch, w->effort->network_steps))};
    for (size_t n = 0; n < all.count && job_ok(work); n++) {
        size_t fold = n % split->validated;
        const float *points =
            n == fold ? warped_points(work, input, state, sources, fold) : all.nets[fold].points;
        all.nets[n] = trainee_new(work, &problem, points, w->on.seed + (n << 20));
        all.scores[n] = scores_scratch(work, split->start[fold + 1] - split->start[fold], outputs);
        if (job_ok(work))
            trainee_leave_out(&all.nets[n], left_out_from(split, fold), split->start[fold + 1]);
    }
    if (train(work, &all, &problem, w->effort->network_rounds, fitted.held_out)) {
        state->count = all.count;
        networks_allocate(work, state, outputs);
    }
    for (size_t n = 0; n < state->count && job_ok(work); n++)
        trainee_keep(&all.nets[n], &state->networks[n]);
    for (size_t r = 0; r < outputs && state->count && job_ok(work); r++)
        state->gains[r] = 1 / (double)state->count;
    if (!state->count)
        sum_free(&fitted.members);
    scratch_release(work, mark);
    return fitted;
}

static bool applies(const training_set *w) {
    return (w->effort->networks > 0 && w->rows.rows >= MIN_NETWORK_ROWS) || w->rows.directions;
}

const learner NETWORK_LEARNER = {"networks", .sees = WITH_CONSTRAINED,
                                 .max_outputs = MAX_NETWORK_OUTPUTS, applies, fit};
