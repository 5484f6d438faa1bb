/* A template as a strategy. The first batch is the template with constants for its unknown
 * functions. Each later one searches one of those, in turn, and proposes the best filling so far
 * with each function of that search's frontier, all constants refitted together. */
#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/model/dimensions.h"
#include "symbolic/problem/tree_batch.h"
#include "symbolic/templates/constants.h"
#include "symbolic/templates/levels.h"
#include "symbolic/templates/redundant.h"
#include "symbolic/templates/unknowns.h"
#include "symbolic/tree_search/budget.h"

/* Passes over the unknown functions. They end sooner at an exact law, or when one gains little. */
enum { MOST_PASSES = 6 };

/* The share of the objective that is worth another pass, each of which is a whole search. */
static const double LEAST_GAIN = 0.02;

typedef struct template_state {
    tree_batch batch; /* first, for the calls that it provides */
    tree_settings settings;
    random_stream stream;
    ranking ranked;

    size_t rounds, exact_rounds, function;
    double objective, before_pass; /* of the best filling */
    template_filling best, trials[TREE_BATCH];
    tree_formula formulas[TREE_BATCH];
} template_state;

static void *start(job *work, const sym_settings *set, const sym_problem *problem) {
    template_state *state = memory_new(work, 1, 1, sizeof *state);
    if (!state)
        return NULL;
    state->settings = tree_settings_of(work, set, problem);
    state->batch =
        (tree_batch){set, problem, state->settings.outliers.distance, .formulas = state->formulas};
    state->stream = (random_stream){state->settings.seed};
    state->ranked.settings = &state->settings;
    table_facts facts = {.effective_rows = fmin((double)problem->train_rows, MAIN_ROWS)};
    state->ranked.price = automatic_price(&state->settings, &facts);
    if (!(state->settings.baseline > 0) && !problem->logistic) {
        fitted_rows rows = {problem->targets, NULL, problem->weights, problem->train_rows,
                            problem->unit};
        double variance = noise_baseline(&rows);
        state->settings.baseline = sym_is(set, SYM_LOSS, SYM_LOSS_MAE) ? sqrt(variance) : variance;
    }
    state->objective = state->before_pass = INFINITY;
    filling_start(&state->best);
    return state;
}

static void stop(void *opaque) {
    memory_free(opaque);
}

/* A fit would only spoil the round constants of an exact law. */
static bool is_settled(job *work, const template_state *state, const tree_formula *formula) {
    tree_losses losses = measure_tree(work, state->batch.set, state->batch.problem, formula, 0);
    return losses.weighted[0] < EXACT_LOSS * EXACT_LOSS * state->settings.baseline;
}

/* Fits the filling's constants, and adds it to the batch if it is defined. */
static void add_trial(job *work, template_state *state, const tree_formula *function) {
    const sym_settings *set = state->batch.set;
    const sym_problem *problem = state->batch.problem;
    template_filling *trial = &state->trials[state->batch.count];
    filled_template filled;
    *trial = state->best;
    if (function)
        trial->functions[state->function] = *function;
    if (!template_fill(set->given_template, trial, 0, -1, &filled) ||
        !(function ? is_settled(work, state, &filled.formula) ||
                         settle_constants(work, set, problem, &filled.formula)
                   : search_level_constants(work, set, problem, &filled.formula, &state->stream)))
        return;
    filling_update(&filled);
    const constant_names *named = &set->given_template->constants;
    drop_redundant_constants(work, set, problem, constant_first_node(named, named->count),
                             &filled.formula);
    if (!set->units || check_units(work, set->units, &filled.formula))
        state->formulas[state->batch.count++] = filled.formula;
    else if (!function)
        job_reject(work, "template: no units of its constants make it consistent; the terms of a "
                         "sum must agree, a function's argument must be a pure number, and the "
                         "result must have y's unit");
}

static bool is_over(template_state *state, size_t functions) {
    if (functions == 0 || state->ranked.count == 0)
        return true;
    /* The first exact functions were found on inexact targets, so each is searched once more. */
    if (!state->batch.problem->logistic && ranking_has_law(&state->ranked))
        return state->exact_rounds++ == functions;
    if ((state->rounds - 1) % functions != 0)
        return false;
    size_t passes = (state->rounds - 1) / functions;
    /* The first two passes differ in their targets, so both are made. */
    bool gained = passes < 2 || state->objective < (1 - LEAST_GAIN) * state->before_pass;
    state->before_pass = state->objective;
    return passes == MOST_PASSES || !gained;
}

static void search_next_function(job *work, template_state *state, size_t functions) {
    scratch_mark mark = scratch_top(work);
    tree_formula *found = scratch_new(work, TREE_MAX_FORMULAS, 1, sizeof *found);
    size_t pass = (state->rounds - 1) / functions;
    state->function = (state->rounds - 1) % functions;
    size_t count = found ? search_unknown(work, state->batch.set, state->batch.problem,
                                          &state->best, state->function, pass % 2 == 0, found)
                         : 0;
    for (size_t i = 0; i < min_size(count, TREE_BATCH) && job_ok(work); i++)
        add_trial(work, state, &found[count > TREE_BATCH ? i * (count - 1) / (TREE_BATCH - 1) : i]);
    scratch_release(work, mark);
}

static size_t propose(job *work, void *opaque) {
    template_state *state = opaque;
    size_t functions = state->batch.set->given_template->unknown_count;
    for (state->batch.count = 0; state->batch.count == 0 && job_ok(work); state->rounds++) {
        if (state->rounds == 0)
            add_trial(work, state, NULL);
        else if (is_over(state, functions))
            break;
        else
            search_next_function(work, state, functions);
    }
    return tree_batch_open(work, &state->batch);
}

static void accept(void *opaque, const double *results) {
    template_state *state = opaque;
    double train[TREE_BATCH], valid[TREE_BATCH], outliers[TREE_BATCH];
    tree_batch_read(&state->batch, results, train, valid, outliers);
    for (size_t i = 0; i < state->batch.count; i++) {
        candidate scored = {state->formulas[i], .outlier_loss = outliers[i]};
        scored.formula.train_loss = train[i], scored.formula.valid_loss = valid[i];
        if (valid[i] == UNUSABLE_LOSS)
            continue;
        ranking_add(&state->ranked, &scored);
        double objective = ranking_objective(&state->ranked, &scored.formula);
        if (objective < state->objective)
            state->objective = objective, state->best = state->trials[i];
    }
}

static double progress(const void *opaque) {
    const template_state *state = opaque;
    return (double)state->rounds /
           (double)(1 + MOST_PASSES * state->batch.set->given_template->unknown_count);
}

static void collect(job *work, void *opaque, search_results *into) {
    template_state *state = opaque;
    ranking *ranked = &state->ranked;
    if (ranked->count == 0) {
        job_reject(work, "template: no constants were found with which it is defined on every row");
        return;
    }
    for (size_t i = 0; i < ranked->count; i++) {
        tree_formula *formula = &ranked->front[i].formula;
        formula->objective = ranking_objective(ranked, formula);
        formula->unconverged =
            !is_settled(work, state, formula) &&
            !tree_has_converged(work, state->batch.set, state->batch.problem, formula);
    }
    into->penalty = callers_loss(state->batch.set, state->batch.problem, ranking_penalty(ranked));
    size_t chosen = ranking_finish(ranked, state->settings.frontier_size, ranking_choice(ranked));
    tree_batch_keep(work, &state->batch, &ranked->front[chosen].formula, true, into);
    for (size_t i = 0; i < ranked->count; i++)
        tree_batch_keep(work, &state->batch, &ranked->front[i].formula, false, into);
}

const strategy_calls TEMPLATE_STRATEGY = {
    start,  stop,     propose, tree_batch_flatten, tree_batch_targets, tree_batch_score,
    accept, progress, collect};
