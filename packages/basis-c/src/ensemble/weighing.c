#include "ensemble/weighing.h"

#include "ensemble/entering.h"
#include "ensemble/trends.h"

/* Held-out rows tell similar members apart poorly, so weights are drawn towards equal ones. */
static const double WEIGHT_SPREAD = 0.2, TOTAL_SPREAD = 0.2;
/* Less weight than this does not repay a member's size and time. */
static const double LEAST_WEIGHT = 0.03;
/* A large kernel must raise the log likelihood by 1 for each so many numbers in its landmarks. */
static const double VALUES_PER_GAIN = 2.5e5;

static dense base_scores(const folded_targets *on, size_t rows) {
    return (dense){(double *)on->base, rows, on->targets.cols, 0};
}

static dense sum_of(job *work, dense first, double factor, dense second, size_t rows) {
    dense sum = scores_scratch(work, rows, first.cols);
    for (size_t i = 0; i < rows && job_ok(work); i++)
        for (size_t r = 0; r < sum.cols; r++)
            dense_row(sum, i)[r] = dense_row(first, i)[r] + factor * dense_row(second, i)[r];
    return sum;
}

/* The members still in the running, and their scores beyond the trends. */
typedef struct field {
    size_t count, kept[MAX_STACKED];
    dense trends, scores[MAX_STACKED];
} field;

static stack stack_of(const folded_targets *on, const weighed *all, const field *running,
                      double *biases) {
    stack models = {.count = running->count,
                    .offsets = running->trends,
                    .spread = WEIGHT_SPREAD,
                    .total_spread = TOTAL_SPREAD,
                    .biases = on->loss == LOSS_SQUARED ? NULL : biases};
    for (size_t k = 0; k < running->count; k++) {
        const entrant *each = &all->entrants[running->kept[k]];
        models.scores[k] = running->scores[running->kept[k]];
        models.optimism[k] = each->optimism + (each->on_effects ? all->entrants->optimism : 0);
        models.weights[k] = 1 / (double)running->count;
    }
    return models;
}

static field without(field running, size_t k) {
    running.kept[k] = running.kept[--running.count];
    return running;
}

/* The place of a member that adds too little, or the count if there is none. */
static size_t find_needless(job *work, const folded_targets *on, const weighed *all,
                            const field *running, const stack *models, double cost) {
    size_t lightest = 0;
    for (size_t k = 0; k < running->count; k++)
        lightest = models->weights[k] < models->weights[lightest] ? k : lightest;
    if (models->weights[lightest] < LEAST_WEIGHT)
        return lightest;
    for (size_t k = 0; k < running->count; k++) {
        const entrant *each = &all->entrants[running->kept[k]];
        size_t values = each->part.map ? entrant_landmarks(each) * each->part.map->depth : 0;
        double price = (double)values / VALUES_PER_GAIN;
        if (price <= 1)
            continue;
        field rest = without(*running, k);
        stack others = stack_of(on, all, &rest, scratch_doubles(work, running->trends.cols, 1));
        if (job_ok(work) && stack_solve(work, on, &others) - cost < price)
            return k;
    }
    return running->count;
}

static void find_weights(job *work, const workset *w, const groundwork *under, weighed *all,
                         double *biases) {
    size_t rows = all->held_out.rows;
    field running = {.count = all->count,
                     .trends = dense_block(under->trends, 0, 0, rows, all->held_out.cols),
                     .scores = {sum_of(work, under->effects, -1, under->trends, rows)}};
    for (size_t k = 1; k < all->count; k++) {
        const entrant *each = &all->entrants[running.kept[k] = k];
        running.scores[k] = each->on_effects
                                ? sum_of(work, each->held_out, 1, running.scores[0], rows)
                                : each->held_out;
    }
    while (job_ok(work)) {
        stack models = stack_of(&w->on, all, &running, biases);
        double cost = stack_solve(work, &w->on, &models);
        size_t needless =
            running.count > 1 ? find_needless(work, &w->on, all, &running, &models, cost) : 1;
        if (needless < running.count) {
            running = without(running, needless);
            continue;
        }
        for (size_t k = 0; k < running.count; k++)
            all->entrants[running.kept[k]].weight = models.weights[k];
        stack_scores(&models, all->held_out);
        return;
    }
}

static void apply_weights(job *work, const workset *w, const double *biases, weighed *all) {
    const folded_targets *on = &w->on;
    effect_sum *terms = &all->entrants->part.terms;
    double own = all->entrants->weight, total = own;
    for (entrant *each = all->entrants + 1; each < all->entrants + all->count; each++) {
        own += each->on_effects ? each->weight : 0;
        total += each->weight;
        if (each->weight > 0 && (each->part.map || each->part.grids.grids)) {
            entrant_scale(work, each, each->weight);
        } else {
            member_free(&each->part);
            sum_free(&each->patches);
        }
    }
    /* A classifier's members all level off, and its trends then stand in for them all. */
    weigh_curves(terms, own, loss_is_for_labels(on->loss) ? total : 1,
                 !loss_is_for_labels(on->loss), w->rows.directions);
    for (size_t r = 0; r < terms->outputs; r++)
        terms->constant[r] = own * terms->constant[r] + biases[r];
}

/* The lines were fitted to the validated rows too. That flatters every member but the effects,
 * whose held-out scores have each fold's own lines. */
static void take_out_trends(job *work, const workset *w, groundwork *under, weighed *all) {
    const effect_sum *terms = under->lines = &all->entrants->part.terms;
    dense base = under->trends;
    under->trends = scores_scratch(work, base.rows, base.cols);
    if (job_ok(work))
        dense_assign(under->trends, as_is(base));
    for (size_t i = 0; i < w->rows.rows && job_continues(work, i); i++)
        add_lines(terms, &w->rows, i, dense_row(under->trends, i));
    for (size_t t = 0; t < terms->count; t++)
        all->optimism +=
            terms->terms[t].trend ? (double)all->held_out.rows / (double)w->rows.rows : 0;
    all->entrants->optimism -= all->optimism;
}

weighed weigh_members(job *work, const workset *w, entrant effects, const entrant *earlier) {
    const folded_targets *on = &w->on;
    size_t rows = on->targets.rows, outputs = on->targets.cols;
    dense base = base_scores(on, rows);
    weighed all = {.count = 1,
                   .entrants = {effects},
                   .held_out = scores_scratch(work, validated_rows(&on->split), outputs)};
    if (on->loss == LOSS_SOFTMAX && job_ok(work))
        entrant_calibrate(work, on, base, &all.entrants[0]);
    if (!on->split.count || !job_ok(work))
        return all;
    groundwork under = {sum_of(work, effects.held_out, 1, base, rows), base, NULL};
    if (!loss_is_for_labels(on->loss))
        take_out_trends(work, w, &under, &all);
    double *biases = scratch_doubles(work, outputs, 1);
    enter_others(work, w, &under, earlier, &all);
    if (job_ok(work))
        find_weights(work, w, &under, &all, biases);
    if (job_ok(work))
        apply_weights(work, w, biases, &all);
    return all;
}
