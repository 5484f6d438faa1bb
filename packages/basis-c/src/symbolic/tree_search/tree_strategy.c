/* The tree search as a strategy, and its built-in scorer. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "symbolic/files/formats.h"
#include "symbolic/problem/losses.h"
#include "symbolic/problem/strategy.h"
#include "symbolic/tree_search/tree_search.h"

typedef struct tree_state {
    const sym_settings *set;
    const sym_problem *problem;
    tree_settings settings;
    tree_search *search;
    const tree_formula *batch;
    size_t count;
    double *losses; /* the batch's training losses, its held-out ones, and the outliers' part */
} tree_state;

static tree_settings settings_for_head(const sym_settings *set, const sym_problem *problem) {
    /* A payload has one frontier for all heads. */
    size_t share = TREE_MAX_FORMULAS / sym_head_count(problem->class_count);
    return (tree_settings){.seed = (uint32_t)set->values[SYM_SEED],
                           .population = sym_size(set, SYM_POPULATION),
                           .generations = sym_size(set, SYM_GENERATIONS),
                           .max_nodes = sym_size(set, SYM_MAX_NODES),
                           .frontier_size = min_size(sym_size(set, SYM_FRONTIER_SIZE), share),
                           .top_k = sym_size(set, SYM_TOP_K),
                           .loss = (int)set->values[SYM_LOSS],
                           .operator_set = (int)set->values[SYM_OPERATOR_SET],
                           .final_selector = (int)set->values[SYM_FINAL_SELECTOR],
                           .huber_delta = set->values[SYM_HUBER_DELTA],
                           .complexity_penalty = set->values[SYM_COMPLEXITY_PENALTY],
                           .early_stop_rounds = sym_size(set, SYM_EARLY_STOP_ROUNDS),
                           .tol = set->values[SYM_TOL]};
}

static void *start(job *work, const sym_settings *set, const sym_problem *problem) {
    size_t rows = problem->train_rows;
    tree_state *state = memory_new(work, 1, 1, sizeof *state);
    double *weights = problem->train_weight > 0 ? scratch_doubles(work, rows, 1) : NULL;
    if (!job_ok(work))
        return state;
    for (size_t i = 0; weights && i < rows; i++)
        weights[i] = problem->weights[i] * problem->train_weight;
    basis_matrix x = problem_training_inputs(problem);
    dataset training = {.x = &x, .rows = rows, .inputs = problem->inputs, .row_weights = weights};
    state->set = set;
    state->problem = problem;
    state->settings = settings_for_head(set, problem);
    bool huber = sym_is(set, SYM_LOSS, SYM_LOSS_HUBER);
    if (huber || sym_is(set, SYM_LOSS, SYM_LOSS_MAE))
        state->settings.fence = find_fence(work, problem->targets, problem->weights, rows,
                                           problem->rows, huber ? state->settings.huber_delta : 0);
    state->search = tree_search_new(work, &state->settings, &training, problem->targets);
    return state;
}

static void stop(void *opaque) {
    tree_state *state = opaque;
    if (state->search)
        tree_search_free(state->search);
    memory_free(state->losses);
    memory_free(state);
}

static size_t propose(job *work, void *opaque) {
    tree_state *state = opaque;
    state->count = tree_search_propose(work, state->search, &state->batch);
    memory_free(state->losses);
    state->losses = memory_doubles(work, 3, state->count);
    double distance = state->settings.fence.distance;
    for (size_t i = 0; distance > 0 && i < state->count && job_ok(work); i++)
        state->losses[2 * state->count + i] =
            tree_outlier_loss(work, state->set, state->problem, &state->batch[i], distance);
    return state->count;
}

static size_t flatten(const void *opaque, size_t candidate, double *values) {
    const tree_formula *formula = &((const tree_state *)opaque)->batch[candidate];
    for (const tree_node *node = formula->nodes; values && node < formula->nodes + formula->count;
         node++) {
        *values++ = node->op;
        *values++ = node->left;
        *values++ = node->right;
        *values++ = node->feature;
        *values++ = node->value;
    }
    return formula->count;
}

static const double *targets(const void *opaque) {
    return ((const tree_state *)opaque)->problem->targets;
}

typedef struct scoring {
    const tree_state *state;
    double *results;
} scoring;

static void score_candidate(job *worker, void *context, size_t candidate) {
    const scoring *run = context;
    const tree_state *state = run->state;
    tree_losses(worker, state->set, state->problem, &state->batch[candidate],
                run->results + 2 * candidate);
}

static void score(job *work, void *opaque, double *results) {
    const tree_state *state = opaque;
    parallel_for(work, state->count, 400 * (double)state->count * (double)state->problem->rows,
                 score_candidate, &(scoring){state, results});
}

static void accept(void *opaque, const double *results) {
    tree_state *state = opaque;
    for (size_t i = 0; i < state->count; i++) {
        state->losses[i] = results[2 * i];
        state->losses[state->count + i] = results[2 * i + 1];
    }
    tree_search_accept(state->search, state->losses, state->losses + state->count,
                       state->losses + 2 * state->count);
}

static double progress(const void *opaque) {
    return tree_search_progress(((const tree_state *)opaque)->search);
}

static void collect(job *work, void *opaque, harvest *into) {
    const tree_search *search = ((const tree_state *)opaque)->search;
    const tree_formula *formulas;
    size_t count = tree_search_outputs(search, &formulas);
    if (count == 0 || formulas->valid_loss == UNUSABLE_LOSS)
        reject_unusable(work);
    for (size_t i = 0; i < count; i++, into->output_count++)
        sym1_write_formula(&into->outputs, &formulas[i]);
    count = tree_search_frontier(search, &formulas);
    for (size_t i = 0; i < count; i++, into->frontier_count++)
        sym1_write_formula(&into->frontier, &formulas[i]);
    into->penalty = tree_search_penalty(search);
}

const strategy_calls TREE_STRATEGY = {start, stop,   propose,  flatten, targets,
                                      score, accept, progress, collect};
