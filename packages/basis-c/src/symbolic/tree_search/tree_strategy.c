/* The tree search as a strategy. */
#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/tree_search/groups.h"
#include "symbolic/tree_search/tree_search.h"

typedef struct tree_state {
    tree_batch batch; /* first, for the calls that it provides */
    tree_search *search;
} tree_state;

tree_settings tree_settings_of(job *work, const sym_settings *set, const sym_problem *problem) {
    /* A payload has one frontier for all heads. */
    size_t share = TREE_MAX_FORMULAS / sym_head_count(problem->class_count);
    tree_settings settings = {.seed = (uint32_t)set->values[SYM_SEED],
                              .population = sym_size(set, SYM_POPULATION),
                              .generations = sym_size(set, SYM_GENERATIONS),
                              .max_nodes = sym_size(set, SYM_MAX_NODES),
                              .frontier_size = min_size(sym_size(set, SYM_FRONTIER_SIZE), share),
                              .top_k = sym_size(set, SYM_TOP_K),
                              .loss = (sym_loss)set->values[SYM_LOSS],
                              .operators = set->operators,
                              .learns_noise = set->learns_noise,
                              .final_selector = (int)set->values[SYM_FINAL_SELECTOR],
                              .huber_delta = set->values[SYM_HUBER_DELTA],
                              .complexity_penalty = ldexp(set->values[SYM_COMPLEXITY_PENALTY],
                                                          -loss_exponent(set, problem)),
                              .early_stop_rounds = sym_size(set, SYM_EARLY_STOP_ROUNDS),
                              .tol = set->values[SYM_TOL],
                              .with_units = set->units ? set : NULL,
                              .problem = problem};
    bool huber = sym_is(set, SYM_LOSS, SYM_LOSS_HUBER);
    if (huber || sym_is(set, SYM_LOSS, SYM_LOSS_MAE))
        settings.outliers =
            find_outlier_limit(work, problem->targets, problem->weights, problem->train_rows,
                               problem->rows, huber ? settings.huber_delta : 0);
    if (set->learns_noise)
        settings.baseline = noise_baseline(&(fitted_rows){problem->targets, NULL, problem->weights,
                                                          problem->train_rows, problem->unit});
    return settings;
}

static void search_groups(job *work, const sym_settings *set, const sym_problem *problem,
                          tree_search *whole);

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
    tree_settings settings = tree_settings_of(work, set, problem);
    state->batch = (tree_batch){set, problem, .outlier_distance = settings.outliers.distance};
    state->search = tree_search_new(work, &settings, &training, problem->targets);
    if (state->search && set->units && !problem->logistic)
        search_groups(work, set, problem, state->search);
    return state;
}

static void stop(void *opaque) {
    tree_state *state = opaque;
    tree_search_free(state->search);
    memory_free(state);
}

static size_t propose(job *work, void *opaque) {
    tree_state *state = opaque;
    state->batch.count = tree_search_propose(work, state->search, &state->batch.formulas);
    return tree_batch_open(work, &state->batch);
}

static void accept(void *opaque, const double *results) {
    tree_state *state = opaque;
    double train[TREE_BATCH], valid[TREE_BATCH], outliers[TREE_BATCH];
    tree_batch_read(&state->batch, results, train, valid, outliers);
    tree_search_accept(state->search, train, valid, outliers);
}

/* Whether errors are absolute or grow with the monomial is not known, so both are tried. The whole
 * search then judges the finds on its own rows and by its own loss. */
static void search_groups(job *work, const sym_settings *set, const sym_problem *problem,
                          tree_search *whole) {
    dimensionless_groups *groups = scratch_new(work, 1, 1, sizeof *groups);
    if (!groups || !groups_find(set->units, problem, groups))
        return;
    sym_settings own = *set;
    own.units = NULL;
    /* These are in y's unit. */
    own.values[SYM_COMPLEXITY_PENALTY] = NAN;
    own.values[SYM_LOSS] = sym_is(set, SYM_LOSS, SYM_LOSS_MSE) ? SYM_LOSS_MSE : SYM_LOSS_MAE;
    own.values[SYM_FRONTIER_SIZE] = TREE_BATCH / 2;
    for (int absolute = 0; absolute < 2; absolute++) {
        sym_problem reduced;
        tree_state *state = groups_pose(work, groups, problem, absolute, &reduced)
                                ? start(work, &own, &reduced)
                                : NULL;
        if (!state)
            return;
        tree_batch_run(work, &TREE_STRATEGY, state);
        if (job_ok(work))
            tree_search_adopt(work, whole, state->search, groups);
        stop(state);
    }
}

static double progress(const void *opaque) {
    return tree_search_progress(((const tree_state *)opaque)->search);
}

static void collect(job *work, void *opaque, search_results *into) {
    const tree_state *state = opaque;
    const tree_formula *formulas;
    size_t count = tree_search_outputs(state->search, &formulas);
    if (count == 0 || formulas->valid_loss == UNUSABLE_LOSS)
        reject_unusable(work);
    for (size_t i = 0; i < count; i++)
        tree_batch_keep(work, &state->batch, &formulas[i], true, into);
    count = tree_search_frontier(state->search, &formulas);
    for (size_t i = 0; i < count; i++)
        tree_batch_keep(work, &state->batch, &formulas[i], false, into);
    into->penalty =
        callers_loss(state->batch.set, state->batch.problem, tree_search_penalty(state->search));
}

const strategy_calls TREE_STRATEGY = {
    start,  stop,     propose, tree_batch_flatten, tree_batch_targets, tree_batch_score,
    accept, progress, collect};
