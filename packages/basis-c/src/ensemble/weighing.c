#include "ensemble/weighing.h"

#include "ensemble/fit_kernel.h"
#include "ensemble/fit_thresholds.h"

/* Grids hold a value per output in each box, and follow one output at a time. */
enum { MAX_GRID_OUTPUTS = 64, GRID_VALUES = 200000 };

/* Held-out rows tell similar members apart poorly, so weights are drawn towards equal ones. */
#define WEIGHT_SPREAD knob("SP", 0.2)
/* Predictions of a number are unbiased already, but logits may need to grow or shrink. */
static const double TOTAL_SPREAD = 0.05, LOGIT_TOTAL_SPREAD = 0.2;
/* Less weight than this does not repay a member's size and time. */
static const double LEAST_WEIGHT = 0.03;
/* The slope of the logit at a probability of a half, and a prior too wide to matter. */
static const double FIRST_TEMPERATURE = 4, FREE_SPREAD = 100;

static dense base_scores(const folded_targets *on, size_t rows) {
    return (dense){(double *)on->base, rows, on->targets.cols, 0};
}

static void scale_entrant(job *work, entrant *each, double factor) {
    double *factors = scratch_doubles(work, each->part.outputs, 1);
    if (!factors)
        return;
    for (size_t r = 0; r < each->part.outputs; r++)
        factors[r] = factor;
    each->part.kind->scale(work, &each->part, factors);
    for (size_t at = 0; at < each->held_out.rows * each->held_out.cols; at++)
        each->held_out.at[at] *= factor;
}

/* Turns least-squares scores for classes into logits. */
static void calibrate(job *work, const folded_targets *on, dense offsets, entrant *each) {
    stack alone = {.count = 1,
                   .offsets = dense_block(offsets, 0, 0, validated_rows(&on->split), offsets.cols),
                   .scores = {each->held_out},
                   .spread = FREE_SPREAD,
                   .total_spread = FREE_SPREAD,
                   .weights = {FIRST_TEMPERATURE}};
    if (on->split.count)
        stack_solve(work, on, &alone);
    scale_entrant(work, each, alone.weights[0]);
}

static dense sum_of(job *work, dense first, dense second, size_t rows) {
    dense sum = scores_scratch(work, rows, first.cols);
    for (size_t i = 0; i < rows && job_ok(work); i++)
        for (size_t r = 0; r < sum.cols; r++)
            dense_row(sum, i)[r] = dense_row(first, i)[r] + dense_row(second, i)[r];
    return sum;
}

static void enter_kernel(job *work, const workset *w, const embedding *space, dense effects,
                         bool on_effects, weighed *all) {
    entrant *kernel = &all->entrants[all->count++];
    *kernel = fit_kernel(work, w, space, effects, on_effects);
    if (!job_ok(work))
        return;
    all->landmarks = all->landmarks ? all->landmarks : kernel->part.map->units;
    if (loss_is_for_labels(w->on.loss))
        calibrate(work, &w->on, on_effects ? effects : base_scores(&w->on, effects.rows), kernel);
}

static void enter_grids(job *work, const workset *w, const embedding *space, dense effects,
                        weighed *all) {
    size_t outputs = effects.cols, depth = (size_t)knob("DEPTH", outputs > 12  ? MAX_CUTS - 2
                                                                 : outputs > 3 ? MAX_CUTS - 1
                                                                               : MAX_CUTS);
    boosting how = {depth, min_size(w->effort->max_grids, GRID_VALUES / (outputs << depth)),
                    w->effort->rate};
    binned_inputs inputs = bin_points(work, space->points);
    int which = (int)knob("WHICH", w->effort->on_effects ? 3 : 1);
    for (int on_effects = 0; on_effects < 2 && job_ok(work); on_effects++)
        if (which >> on_effects & 1)
            all->entrants[all->count++] = fit_thresholds(work, &w->on, &space->axes, &inputs,
                                                         on_effects ? effects : (dense){0}, how);
}

static void enter_others(job *work, const workset *w, dense effects, weighed *all) {
    workset strong = workset_strong(work, w);
    embedding space = embedding_new(work, &strong);
    if (job_ok(work) && space.points.cols) {
        job_progress(work, 0.1);
        if (knob("NOK", 0) == 0)
            enter_kernel(work, &strong, &space, effects, false, all);
        if (w->effort->on_effects && job_ok(work))
            enter_kernel(work, &strong, &space, effects, true, all);
        job_progress(work, 0.7);
        if (effects.cols <= MAX_GRID_OUTPUTS && job_ok(work))
            enter_grids(work, &strong, &space, effects, all);
    }
    coordinates_free(&space.axes);
    if (strong.count == w->count || !job_ok(work))
        return;
    /* Many columns may each say a little, as in a picture or a spectrum. */
    space = embedding_new(work, w);
    if (job_ok(work))
        enter_kernel(work, w, &space, effects, false, all);
    coordinates_free(&space.axes);
}

/* Members too light to keep are dropped, the lightest first, and the rest weighed again. */
static void find_weights(job *work, const workset *w, const weighed *all, dense held_out,
                         double *weights, double *biases) {
    const folded_targets *on = &w->on;
    const entrant *effects = all->entrants;
    dense scores[MAX_STACKED];
    size_t kept[MAX_STACKED], count = all->count;
    for (size_t k = 0; k < count; k++) {
        const entrant *each = &all->entrants[kept[k] = k];
        scores[k] = each->on_effects
                        ? sum_of(work, each->held_out, effects->held_out, held_out.rows)
                        : each->held_out;
    }
    while (job_ok(work)) {
        stack models = {.count = count,
                        .offsets = base_scores(on, held_out.rows),
                        .spread = WEIGHT_SPREAD,
                        .total_spread =
                            loss_is_for_labels(on->loss) ? LOGIT_TOTAL_SPREAD : TOTAL_SPREAD,
                        .biases = on->loss == LOSS_SQUARED ? NULL : biases};
        size_t lightest = 0;
        for (size_t k = 0; k < count; k++) {
            const entrant *each = &all->entrants[kept[k]];
            models.scores[k] = scores[kept[k]];
            models.optimism[k] =
                knob("OM", 1) * (each->optimism + (each->on_effects ? effects->optimism : 0));
            models.weights[k] = 1 / (double)count;
        }
        stack_solve(work, on, &models);
        for (size_t k = 0; k < count; k++) {
            weights[kept[k]] = models.weights[k];
            lightest = models.weights[k] < models.weights[lightest] ? k : lightest;
        }
        if (count == 1 || models.weights[lightest] >= LEAST_WEIGHT) {
            stack_scores(&models, held_out);
            return;
        }
        weights[kept[lightest]] = 0;
        kept[lightest] = kept[--count];
    }
}

/* A trend stands in for every member beyond the data, so it takes all their weight. */
static void weigh_effects(effect_sum *sum, double own, double total, const double *biases) {
    size_t kept = 0;
    for (size_t t = 0; t < sum->count; t++) {
        effect each = sum->terms[t];
        for (size_t at = 0; at < each.slots * sum->outputs; at++)
            each.values[at] *= own;
        for (size_t r = 0; r < sum->outputs && each.trend; r++)
            each.trend[r] *= total;
        if (own > 0 || each.trend)
            sum->terms[kept++] = each;
        else
            term_free(&each);
    }
    sum->count = kept;
    for (size_t r = 0; r < sum->outputs; r++)
        sum->constant[r] = own * sum->constant[r] + biases[r];
}

weighed weigh_members(job *work, const workset *w, entrant effects) {
    const folded_targets *on = &w->on;
    size_t rows = on->targets.rows, outputs = on->targets.cols;
    weighed all = {1, {effects}, scores_scratch(work, validated_rows(&on->split), outputs), 0};
    scratch_mark mark = scratch_top(work);
    if (on->loss == LOSS_SOFTMAX && job_ok(work))
        calibrate(work, on, base_scores(on, rows), &all.entrants[0]);
    if (!on->split.count || !job_ok(work))
        return all;
    dense offsets = sum_of(work, effects.held_out, base_scores(on, rows), rows);
    double weights[MAX_STACKED] = {0}, *biases = scratch_doubles(work, outputs, 1);
    enter_others(work, w, offsets, &all);
    find_weights(work, w, &all, all.held_out, weights, biases);
    double own = all.entrants[0].weight = weights[0], total = own;
    if (knob("SHOW", 0) != 0)
        for (size_t k = 0; k < all.count; k++)
            __builtin_printf("%.2f/%zu%s", weights[k],
                             all.entrants[k].part.map ? all.entrants[k].part.map->units
                                                      : all.entrants[k].part.grids.grids,
                             k + 1 < all.count          ? " "
                             : on->loss == LOSS_POISSON ? " log | "
                                                        : " | "); /* KNOB */
    for (size_t k = 1; k < all.count && job_ok(work); k++) {
        entrant *each = &all.entrants[k];
        own += each->on_effects ? weights[k] : 0;
        total += weights[k];
        each->weight = weights[k];
        if (weights[k] > 0 && (each->part.map || each->part.grids.grids))
            scale_entrant(work, each, weights[k]);
        else
            member_free(&each->part);
    }
    if (job_ok(work))
        weigh_effects(&all.entrants[0].part.terms, own, loss_is_for_labels(on->loss) ? total : 1,
                      biases);
    scratch_release(work, mark);
    return all;
}
