/* The family search of one head. It works in rounds, a generation's children or a set of polish
 * trials, and serves each round in batches; nothing is decided until the whole round is scored, so
 * the batch size cannot change the result.
 *
 * The search sees standardised targets, which have the same bits in any unit of y. A last round
 * fits the archive's readouts to the targets themselves. */
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/family_search/fragility.h"
#include "symbolic/family_search/islands.h"
#include "symbolic/family_search/polish.h"
#include "symbolic/family_search/scorer.h"
#include "symbolic/family_search/small_columns.h"
#include "symbolic/files/formats.h"
#include "symbolic/problem/strategy.h"

/* The automatic penalty is a share of the target's variance: small enough that an exact law beats
 * a shorter approximation. With a lossScale, the published default stands. */
static const double AUTOMATIC_PENALTY = 1e-8, PUBLISHED_PENALTY = 1e-5, DEFAULT_TOL = 1e-12;
/* The squared relative error of float32, with a margin. */
static const double FLOAT32_NOISE = 1e-14;

enum { EXACT_PATIENCE = 4, MAX_REFINED = 32 };

typedef struct family_state {
    const sym_settings *set;
    const sym_problem *problem;
    double *roots, *standard;
    double penalty, tol, exact_loss; /* in the units of the targets being scored */
    double final_penalty, spread;    /* in those of the real targets */
    family_scorer scorer;
    guide guide;
    tie_rule rule;
    islands world;
    archive best;
    family_formula *kept; /* the selected formula, then the archive */

    family_formula *round;
    size_t round_size, scored, batch_size;

    polisher polish;
    family_formula *polished;           /* where its result goes; NULL while breeding */
    family_formula *queue[MAX_REFINED]; /* still to be polished */
    size_t queued;

    double record; /* the objective and fragility at the latest gain */
    size_t stale;
    enum { BREEDING, POLISHING_WINNER, REFITTING, COMPLETE } stage;
} family_state;

static void set_penalties(family_state *state, double variance) {
    const double *values = state->set->values;
    double scale = values[SYM_LOSS_SCALE], penalty = values[SYM_COMPLEXITY_PENALTY],
           tol = values[SYM_TOL];
    bool by_variance = sym_is(state->set, SYM_LOSS_SCALE, LOSS_SCALE_TARGET_VARIANCE);
    /* Without a lossScale, a given value is in the loss's units and a default is not. */
    bool relative_penalty = isnan(scale) ? isnan(penalty) : by_variance;
    bool relative_tol = isnan(scale) ? isnan(tol) : by_variance;
    penalty = !isnan(penalty) ? penalty : isnan(scale) ? AUTOMATIC_PENALTY : PUBLISHED_PENALTY;
    tol = isnan(tol) ? DEFAULT_TOL : tol;
    double unit = variance > 0 ? variance : 1;
    state->final_penalty = relative_penalty ? penalty * variance : penalty;
    state->penalty = relative_penalty ? penalty : penalty / unit;
    state->tol = relative_tol ? tol : tol / unit;
}

/* From y as given, and rounded only afterwards. */
static void standardise(family_state *state) {
    const sym_problem *problem = state->problem;
    const double *y = problem->class_count ? problem->targets : problem->y;
    moments of = weighted_moments(y, problem->weights, problem->train_rows);
    double spread = of.variance > 0 ? sqrt(of.variance) : 1, offset = of.mean / spread;
    for (size_t i = 0; i < problem->rows; i++)
        state->standard[i] = to_float32((y[i] - of.mean) / spread);
    state->spread = spread;
    state->exact_loss = EXACT_SHARE + FLOAT32_NOISE * offset * offset;
}

static void aim_scorer(family_state *state, const double *targets) {
    const sym_problem *problem = state->problem;
    size_t split = problem->train_rows;
    state->scorer.training = (family_rows){problem->columns, state->roots,  targets,
                                           problem->inputs,  problem->rows, split};
    state->scorer.held_out =
        (family_rows){problem->columns + split, state->roots + split, targets + split,
                      problem->inputs,          problem->rows,        problem->rows - split};
}

static void *start(job *work, const sym_settings *set, const sym_problem *problem) {
    family_state *state = memory_new(work, 1, 1, sizeof *state);
    if (!state)
        return NULL;
    size_t capacity = sym_size(set, SYM_FRONTIER_SIZE);
    state->roots = memory_doubles(work, problem->rows, 1);
    state->standard = memory_doubles(work, problem->rows, 1);
    state->kept = memory_new(work, 1 + capacity, 1, sizeof *state->kept);
    state->round = memory_new(work, max_size(sym_size(set, SYM_POPULATION), MAX_POLISH_TRIALS), 1,
                              sizeof *state->round);
    if (!islands_open(work, &state->world, set))
        return state;
    for (size_t i = 0; i < problem->rows; i++)
        state->roots[i] = sqrt(problem->weights[i]);
    state->set = set;
    state->problem = problem;
    standardise(state);
    set_penalties(
        state, weighted_moments(problem->targets, problem->weights, problem->train_rows).variance);
    state->rule = (tie_rule){problem->inputs, FLOAT32_NOISE};
    state->best = (archive){state->kept + 1, 0, capacity};
    state->record = INFINITY;
    state->scorer =
        (family_scorer){.ridge = set->values[SYM_RIDGE], .cache_bytes = FAMILY_CACHE_BYTES};
    aim_scorer(state, state->standard);
    guide_open(work, &state->guide, set, &state->scorer.training, state->penalty);
    return state;
}

static void stop(void *opaque) {
    family_state *state = opaque;
    scorer_free(&state->scorer);
    guide_free(&state->guide);
    islands_free(&state->world);
    memory_free(state->roots);
    memory_free(state->standard);
    memory_free(state->kept);
    memory_free(state->round);
    memory_free(state);
}

static void queue_local_refinement(job *work, family_state *state) {
    size_t interval = sym_size(state->set, SYM_LOCAL_REFINE_INTERVAL);
    if (interval == 0 || state->world.generations % interval != 0)
        return;
    size_t *order = scratch_new(work, state->world.size, 1, sizeof *order);
    if (!order)
        return;
    rank_formulas(work, &state->rule, state->world.members, state->world.size, order);
    for (size_t i = sym_size(state->set, SYM_LOCAL_REFINE_COUNT); i-- > 0;)
        state->queue[state->queued++] = &state->world.members[order[i]];
}

static void settle_poles(job *work, const family_state *state, family_formula *formula) {
    if (formula->valid_loss == UNUSABLE_LOSS ||
        !silence_poles(work, &state->guide, &state->scorer.training, formula))
        return;
    double losses[2];
    scratch_mark mark = scratch_top(work);
    family_losses(work, state->set, state->problem, formula, losses);
    scratch_release(work, mark);
    formula->train_loss = losses[0];
    formula->valid_loss = losses[1];
    formula->objective = family_objective(formula, state->penalty);
}

static void absorb_round(job *work, family_state *state) {
    if (state->stage != REFITTING)
        assess_fragility(work, &state->guide, state->round, state->round_size);
    if (state->polished) {
        polish_accept(&state->polish, &state->rule, state->round, state->round_size);
    } else if (state->stage == REFITTING) {
        for (size_t i = 0; state->guide.hierarchical && i < state->round_size; i++)
            settle_poles(work, state, &state->round[i]);
        archive_replace(&state->best, state->round, state->round_size);
        state->stage = COMPLETE;
    } else if (state->round_size) {
        islands_settle(&state->world, state->round, state->round_size);
        for (size_t i = 0; i < state->round_size; i++)
            archive_offer(&state->best, &state->rule, &state->round[i]);
        queue_local_refinement(work, state);
    }
    state->round_size = state->scored = 0;
}

/* Once after each generation. An exact fit leaves only its complexity to improve, so it gets
 * little patience unless the caller has asked for no early stop. */
static bool should_stop(family_state *state) {
    const family_formula *leader = state->best.count ? state->best.formulas : NULL;
    double level = leader ? leader->objective + leader->fragility : INFINITY;
    bool gained = level < state->record - state->tol;
    state->record = gained ? level : state->record;
    state->stale = gained ? 0 : state->stale + 1;
    double patience = state->set->values[SYM_EARLY_STOP_ROUNDS];
    if (leader && leader->valid_loss <= state->exact_loss)
        patience = fmin(patience, EXACT_PATIENCE);
    return state->world.generations == sym_size(state->set, SYM_GENERATIONS) ||
           (patience > 0 && (double)state->stale >= patience);
}

/* Does the next thing that is due, which may make a round. False when nothing is. */
static bool step(job *work, family_state *state) {
    if (state->polished) {
        state->round_size = polish_propose(work, &state->polish, &state->guide, state->round);
        if (state->round_size == 0) {
            *state->polished = state->polish.best;
            archive_offer(&state->best, &state->rule, state->polished);
            state->polished = NULL;
        }
    } else if (state->queued) {
        state->polished = state->queue[--state->queued];
        polish_start(work, &state->polish, &state->guide, state->set, state->polished);
    } else if (state->stage == COMPLETE) {
        return false;
    } else if (state->stage == POLISHING_WINNER) {
        check_small_columns(work, &state->guide, state->best.formulas, state->spread);
        state->stage = REFITTING;
        state->penalty = state->final_penalty;
        aim_scorer(state, state->problem->targets);
        archive_drop_fragile(&state->best);
        state->round_size = state->best.count;
        memcpy(state->round, state->best.formulas, state->round_size * sizeof *state->round);
    } else if (state->world.generations == 0 || !should_stop(state)) {
        state->round_size =
            islands_breed(work, &state->world, &state->guide, &state->rule, state->round);
    } else if (state->best.count == 0) {
        reject_unusable(work);
    } else {
        state->stage = POLISHING_WINNER;
        state->kept[0] = state->best.formulas[0];
        state->queue[state->queued++] = state->kept;
    }
    return job_ok(work);
}

static size_t propose(job *work, void *opaque) {
    family_state *state = opaque;
    if (state->scored == state->round_size)
        absorb_round(work, state);
    while (state->round_size == 0 && job_ok(work) && step(work, state))
        continue;
    state->batch_size =
        min_size(sym_size(state->set, SYM_BATCH_SIZE), state->round_size - state->scored);
    return state->batch_size;
}

static size_t flatten(const void *opaque, size_t candidate, double *values) {
    const family_state *state = opaque;
    const family_formula *formula = &state->round[state->scored + candidate];
    for (const family_term *term = formula->terms; values && term < formula->terms + formula->count;
         term++) {
        *values++ = term->a;
        *values++ = term->b;
        *values++ = term->op;
        *values++ = term->p0;
        *values++ = term->p1;
    }
    return formula->count;
}

static const double *targets(const void *opaque) {
    return ((const family_state *)opaque)->scorer.training.targets;
}

static void score(job *work, void *opaque, double *results) {
    family_state *state = opaque;
    scorer_score(work, &state->scorer, state->round + state->scored, state->batch_size, results);
}

static void accept(void *opaque, const double *results) {
    family_state *state = opaque;
    for (size_t i = 0; i < state->batch_size; i++) {
        family_formula *formula = &state->round[state->scored++];
        for (size_t t = 0; t < formula->count; t++)
            formula->terms[t].coefficient = *results++;
        formula->bias = *results++;
        formula->train_loss = *results++;
        formula->valid_loss = *results++;
        formula->complexity = family_complexity(formula);
        formula->objective = family_objective(formula, state->penalty);
    }
}

static double progress(const void *opaque) {
    const family_state *state = opaque;
    /* The final polish counts as one more generation. */
    return (double)(state->world.generations - (state->stage == BREEDING)) /
           (state->set->values[SYM_GENERATIONS] + 1);
}

static void collect(job *work, void *opaque, search_results *into) {
    family_state *state = opaque;
    if (state->best.count == 0)
        reject_unusable(work);
    state->kept[0] = state->best.formulas[0];
    sym2_write_head(&into->outputs, &(family_head){state->best.count, state->kept, NULL});
    into->output_count++;
    into->penalty = state->penalty;
}

const strategy_calls FAMILY_STRATEGY = {start, stop,   propose,  flatten, targets,
                                        score, accept, progress, collect};
