/* With the trends' scores t, each model's scores s (its offsets included) and weights w ≥ 0, the
 * stack's scores are
 *
 *     t + Σ w·(s − t) + biases.
 *
 * Every member but the effects levels off at the edge of the data, so the trends are kept whole.
 */
#include "ensemble/weighing.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "learners/effects/trends.h"
#include "members/effects_member.h"
#include "validation/calibration.h"

/* Held-out rows tell similar models apart poorly, so weights are drawn towards equal ones. */
static const double WEIGHT_DEVIATION = 0.2, TOTAL_DEVIATION = 0.2;
/* A large model must raise the log likelihood by 1 for each so many numbers that it holds. */
static const double VALUES_PER_GAIN = 2.5e5;

/* To keep the file small, a model may go that adds less log likelihood than this for each row.
 * That is about 2% of a regression's error. */
static const double GAIN_FOR_SIZE = 0.02;
/* About what a level takes in a file that has only the effects. */
static const double LEVEL_BYTES = 36;

/* About what the learners spend on each cell. */
static const double LEARNER_FLOPS = 1e5;

/* Lines that fewer rows support have all but memorised them, and would leave no honest errors. */
enum { ROWS_PER_TREND = 6 };

static dense sum_of(job *work, dense first, double factor, dense second, size_t rows) {
    dense sum = scores_scratch(work, rows, first.cols);
    for (size_t i = 0; i < rows && job_ok(work); i++)
        for (size_t r = 0; r < sum.cols; r++)
            dense_row(sum, i)[r] = dense_row(first, i)[r] + factor * dense_row(second, i)[r];
    return sum;
}

static const void *restart_of(const stacked *earlier, const learner *source) {
    for (size_t k = 0; earlier && k < earlier->count; k++)
        if (earlier->models[k].source == source && !earlier->models[k].on_trial)
            return earlier->models[k].base.restart;
    return NULL;
}

/* What the learners are given. Those that see the same variables share one encoding of them. */
typedef struct workbench {
    const training_set *set;
    learner_input input; /* with the effects' scores, and the trends' as its offsets */
    training_set views[VIEWS];
    encoding spaces[VIEWS];
    const stacked *earlier;
    stacked *all;
} workbench;

static unsigned view_of(const workbench *bench, const learner *each) {
    return bench->set->rows.directions ? each->sees : each->sees | WITH_CONSTRAINED;
}

static double saved_bytes(job *work, const member_sum *sum) {
    writer out = {.work = work};
    for (size_t k = 0; k < sum->count && job_ok(work); k++)
        member_write(&out, &sum->members[k]);
    double size = (double)out.size;
    free(writer_finish(&out));
    return size;
}

static void fit_learner(job *work, const workbench *bench, stacked_model *model) {
    const learner *each = model->source;
    unsigned sees = view_of(bench, each);
    training_set view = bench->views[sees];
    learner_input input = bench->input;
    view.effort = model->on_trial ? view.effort->trial : view.effort;
    view.sampled &= !model->on_trial;
    input.set = &view;
    input.space = &bench->spaces[sees];
    input.on_effects = model->on_effects = each->on_effects || !(sees & WITH_CONSTRAINED);
    input.offsets = input.on_effects ? input.effects : input.offsets;
    input.restart = restart_of(bench->earlier, each);
    model->base = each->fit(work, &input);
    model->bytes = saved_bytes(work, &model->base.members);
    model->held_out =
        sum_of(work, model->base.held_out, 1, input.offsets, bench->all->held_out.rows);
    model->optimism = model->base.optimism + (input.on_effects ? bench->all->effects.optimism : 0);
}

/* The last learners go first. They can hardly use a second thread, while the kernel can. */
static void fit_branch(job *worker, void *context, size_t index) {
    const workbench *bench = context;
    size_t count = bench->all->count;
    job_progress(worker, (double)index / (double)(count + 1));
    fit_learner(worker, bench, &bench->all->models[count - 1 - index]);
}

static void fit_learners(job *work, workbench *bench) {
    const training_set *w = bench->set;
    stacked *all = bench->all;
    for (const learner *const *next = LEARNERS; *next && job_ok(work); next++) {
        const learner *each = *next;
        if (!learner_takes_part(each, w))
            continue;
        unsigned sees = view_of(bench, each);
        if (!bench->views[sees].set) {
            bench->views[sees] = training_set_view(work, w, sees);
            bench->spaces[sees] = encoding_new(work, &bench->views[sees]);
        }
        /* Without coordinates there is nothing to learn, but the effects may have weak variables.
         */
        size_t width = bench->spaces[sees].points.cols;
        bool trial = each->trial_width && (width >= each->trial_width || w->sampled) &&
                     w->effort->trial && !restart_of(bench->earlier, each);
        if (width || !all->count)
            all->models[all->count++] = (stacked_model){each, .on_trial = trial};
    }
    parallel_branches(work, all->count, LEARNER_FLOPS * (double)w->rows.rows * (double)w->count,
                      fit_branch, bench);
}

/* The models that have not been dropped, and every model's scores beyond the trends. */
typedef struct selection {
    size_t count, kept[MAX_STACKED];
    dense trends, scores[MAX_STACKED];
} selection;

static stack stack_of(const folded_targets *on, const stacked *all, const selection *chosen,
                      double *biases) {
    stack models = {.count = chosen->count,
                    .offsets = chosen->trends,
                    .deviation = WEIGHT_DEVIATION,
                    .total_deviation = TOTAL_DEVIATION,
                    .biases = on->loss->is_quadratic ? NULL : biases};
    for (size_t k = 0; k < chosen->count; k++) {
        models.scores[k] = chosen->scores[chosen->kept[k]];
        models.optimism[k] = all->models[chosen->kept[k]].optimism;
        models.weights[k] = 1 / (double)chosen->count;
    }
    return models;
}

static selection without(selection chosen, size_t k) {
    chosen.kept[k] = chosen.kept[--chosen.count];
    return chosen;
}

/* Where the levels alone fill the file, it would be large whichever models were dropped. */
static bool is_too_large(const training_set *w, double bytes) {
    double levels = 0;
    for (size_t v = 0; v < w->count; v++)
        levels += w->variables[v].of.pair ? 0 : (double)w->variables[v].levels;
    return bytes > w->effort->max_bytes && LEVEL_BYTES * levels < w->effort->max_bytes &&
           !setting_given(w->set, PARAM_N_COMPONENTS);
}

static double cost_without(job *work, const training_set *w, const stacked *all,
                           const selection *chosen, size_t k) {
    selection rest = without(*chosen, k);
    stack others = stack_of(&w->on, all, &rest, scratch_doubles(work, chosen->trends.cols, 1));
    return job_ok(work) ? stack_solve(work, &w->on, &others) : INFINITY;
}

/* The place of a model that adds too little, or the count if there is none. */
static size_t find_needless(job *work, const training_set *w, const stacked *all,
                            const selection *chosen, const stack *models, double cost) {
    size_t lightest = 0, bulkiest = 0;
    double bytes[MAX_STACKED], total = 0;
    for (size_t k = 0; k < chosen->count; k++) {
        total += bytes[k] = all->models[chosen->kept[k]].bytes;
        lightest = models->weights[k] < models->weights[lightest] ? k : lightest;
        if (bytes[k] * models->weights[bulkiest] > bytes[bulkiest] * models->weights[k])
            bulkiest = k;
    }
    if (models->weights[lightest] < w->effort->least_weight)
        return lightest;
    if (is_too_large(w, total) && cost_without(work, w, all, chosen, bulkiest) - cost <
                                      GAIN_FOR_SIZE * (double)chosen->trends.rows)
        return bulkiest;
    for (size_t k = 0; k < chosen->count; k++) {
        double price = all->models[chosen->kept[k]].base.values / VALUES_PER_GAIN;
        if (price > 1 && cost_without(work, w, all, chosen, k) - cost < price)
            return k;
    }
    return chosen->count;
}

static void find_weights(job *work, const training_set *w, const learner_input *input, stacked *all,
                         double *biases) {
    const folded_targets *on = &w->on;
    size_t rows = all->held_out.rows;
    selection chosen = {.count = all->count,
                        .trends = dense_block(input->offsets, 0, 0, rows, all->held_out.cols)};
    dense curves = sum_of(work, input->effects, -1, input->offsets, rows);
    for (size_t k = 0; k < all->count; k++) {
        stacked_model *each = &all->models[chosen.kept[k] = k];
        each->weight = 0;
        chosen.scores[k] = each->on_effects ? sum_of(work, each->base.held_out, 1, curves, rows)
                                            : each->base.held_out;
    }
    while (job_ok(work)) {
        stack models = stack_of(on, all, &chosen, biases);
        double cost = stack_solve(work, on, &models);
        size_t needless =
            chosen.count > 1 ? find_needless(work, w, all, &chosen, &models, cost) : 1;
        if (needless < chosen.count) {
            chosen = without(chosen, needless);
            continue;
        }
        for (size_t k = 0; k < chosen.count; k++)
            all->models[chosen.kept[k]].weight = models.weights[k];
        stack_scores(&models, all->held_out);
        return;
    }
}

/* A trial may get no weight only because one learner of a like kind is ahead of it, which its full
 * fit could pass. So it is enough to be among the better half. A trial that was too small for its
 * signal says nothing against the full fit. But where the training set is a sample, every trial is
 * small for the table, and the full fit is too costly to make without held-out evidence. */
static bool is_promising(const training_set *w, const stacked *all, const stacked_model *trial) {
    const folded_targets *on = &w->on;
    double own = total_deviance(on, trial->held_out, on->targets);
    size_t ahead = 0;
    for (size_t k = 0; k < all->count; k++)
        ahead += total_deviance(on, all->models[k].held_out, on->targets) < own;
    return trial->weight > 0 || (trial->base.too_small && !w->sampled) || 2 * ahead < all->count;
}

/* Fits in full each learner whose trial is promising. Returns whether there was one. */
static bool follow_trials(job *work, workbench *bench, stacked *all) {
    bool any = false;
    for (stacked_model *each = all->models; each < all->models + all->count && job_ok(work); each++)
        if (each->on_trial && is_promising(bench->set, all, each)) {
            sum_free(&each->base.members);
            each->on_trial = false;
            fit_learner(work, bench, each);
            any = true;
        }
    return any;
}

static void apply_weights(job *work, const training_set *w, const double *biases, bool lined,
                          stacked *all) {
    effect_sum *terms = &all->effects.terms;
    double own = 0, total = 0;
    for (stacked_model *each = all->models; each < all->models + all->count; each++) {
        own += each->on_effects ? each->weight : 0;
        total += each->weight;
        if (each->weight > 0)
            base_model_scale(work, &each->base, each->weight);
    }
    /* Members that were not given the lines all level off, and the trends then stand in for them
     * all. */
    weigh_curves(terms, own, lined ? 1 : total, lined, w->rows.directions);
    for (size_t r = 0; r < terms->outputs; r++)
        terms->constant[r] = own * terms->constant[r] + biases[r];
}

static size_t count_trends(const effect_sum *terms) {
    size_t count = 0;
    for (size_t t = 0; t < terms->count; t++)
        count += terms->terms[t].trend != NULL;
    return count;
}

/* The lines were fitted to the validated rows too. That flatters every model but the effects,
 * whose held-out scores have each fold's own lines. */
static void take_out_trends(job *work, const training_set *w, learner_input *input, stacked *all) {
    const effect_sum *terms = input->lines = &all->effects.terms;
    dense base = input->offsets;
    input->offsets = scores_scratch(work, base.rows, base.cols);
    if (job_ok(work))
        dense_assign(input->offsets, as_is(base));
    for (size_t i = 0; i < w->rows.rows && job_continues(work, i); i++)
        add_lines(terms, &w->rows, i, dense_row(input->offsets, i));
    all->optimism +=
        (double)count_trends(terms) * (double)all->held_out.rows / (double)w->rows.rows;
    all->effects.optimism -= all->optimism;
}

/* The effects of several classes are least-squares scores until now. */
static void calibrate_effects(job *work, const folded_targets *on, dense base, stacked *all) {
    dense scores = all->effects.held_out;
    double *factors = scratch_doubles(work, scores.cols, 1);
    all->temperature = calibration_temperature(work, on, base, scores);
    if (!job_ok(work))
        return;
    for (size_t r = 0; r < scores.cols; r++)
        factors[r] = all->temperature;
    effects_scale(&all->effects.terms, factors);
    for (size_t at = 0; at < scores.rows * scores.cols; at++)
        scores.at[at] *= all->temperature;
}

stacked stack_learners(job *work, const training_set *w, additive_model effects,
                       const stacked *earlier) {
    const folded_targets *on = &w->on;
    size_t rows = on->targets.rows, outputs = on->targets.cols;
    dense base = {(double *)on->base, rows, outputs, 0};
    stacked all = {effects, 1,
                   .held_out = scores_scratch(work, validated_rows(&on->split), outputs)};
    if (on->loss->link == LINK_SOFTMAX && job_ok(work))
        calibrate_effects(work, on, base, &all);
    if (!on->split.count || !job_ok(work))
        return all;
    learner_input input = {.effects = sum_of(work, effects.held_out, 1, base, rows),
                           .offsets = base};
    bool lined =
        !loss_is_for_labels(on->loss) && ROWS_PER_TREND * count_trends(&all.effects.terms) <= rows;
    if (lined)
        take_out_trends(work, w, &input, &all);
    double *biases = scratch_doubles(work, outputs, 1);
    workbench bench = {w, .input = input, .earlier = earlier, .all = &all};
    fit_learners(work, &bench);
    do {
        if (job_ok(work))
            find_weights(work, w, &input, &all, biases);
    } while (follow_trials(work, &bench, &all));
    for (size_t view = 0; view < VIEWS; view++)
        coordinates_free(&bench.spaces[view].axes);
    if (job_ok(work))
        apply_weights(work, w, biases, lined, &all);
    return all;
}

void stacked_free(stacked *all) {
    effects_free(&all->effects.terms);
    for (size_t k = 0; k < all->count; k++)
        sum_free(&all->models[k].base.members);
}

member_sum stacked_members(job *work, const training_set *w, stacked *fitted, main_kernel *kernel) {
    keep_monotone(work, w->rows.directions, &fitted->effects.terms);
    member_sum own = {0};
    member effects = effects_member_of(work, &fitted->effects.terms);
    double heaviest = 0;
    sum_append(work, &own, &effects);
    for (stacked_model *each = fitted->models; each < fitted->models + fitted->count; each++) {
        if (each->base.noise_ratio > 0 && each->weight > heaviest) {
            heaviest = each->weight;
            *kernel = (main_kernel){&each->base, own.count};
        }
        for (size_t k = 0; k < each->base.members.count && each->weight > 0; k++)
            sum_append(work, &own, &each->base.members.members[k]);
    }
    return own;
}
