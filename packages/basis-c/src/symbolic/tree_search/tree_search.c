/* A generation gives each of a fixed number of climbers an allowance of work, merges their finds in
 * order, and proposes the best new ones. One closing batch then proposes the rest of the archive,
 * and for a transformer another proposes the terms of the chosen formula. */
#include "symbolic/tree_search/tree_search.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "symbolic/model/dimensions.h"
#include "symbolic/tree_search/budget.h"
#include "symbolic/tree_search/features.h"
#include "symbolic/tree_search/finish.h"
#include "symbolic/tree_search/groups.h"
#include "symbolic/tree_search/lower.h"
#include "symbolic/tree_search/pure_numbers.h"
#include "symbolic/tree_search/reweigh.h"

enum { PROPOSED_PER_GENERATION = 3, CONSTANT_FIT_STEPS = 30 };
/* The search's units add a coefficient that the caller's may not need. Under a tight limit on
 * nodes, that would decide whether a law fits; finishing still enforces the limit itself. */
enum { TIGHT_LIMIT = 16, COEFFICIENT_NODES = 2 };

/* A fit stops at gains below this share of the price of a unit of length, or below the second share
 * of the loss. A scout's stops at the third. */
static const double GAIN_PER_PRICE = 0.3, MAIN_GAIN = 3e-3, SCOUT_GAIN = 5e-3;
/* A walk needs many steps, so fewer climbers walk than its share of the work would give. */
static const double WALKER_SHARE = 0.75;
/* Of the automatic price: the least to which a given penalty lowers it. */
static const double LEAST_PRICE_SHARE = 0.05;

_Static_assert(TREE_BATCH > (int)ARCHIVE_SIZE, "the closing batch holds the archive and one more");

typedef enum phase { CLIMBING, CLOSING, SUGGESTING, CONCLUDING, ENDED } phase;

struct tree_search {
    tree_settings settings;
    random_stream stream;
    samples data;
    library scout_atoms, main_atoms;
    shared_state shared;
    climber climbers[CLIMBERS];

    phase phase;
    size_t generation, idle_generations;
    double level, law_complexity;
    noise_source noise;

    size_t pending, suggestion_count;
    candidate drafts[TREE_BATCH];
    bool finished[TREE_BATCH];
    tree_formula batch[TREE_BATCH];

    ranking ranked;
    double penalty;
    size_t output_count;
    tree_formula *frontier, *outputs;
};

static bool has_choices(const tree_search *search) {
    return search->data.facts.count > 0 && search->data.facts.target.spread > 0;
}

static void prepare(evaluator *ev, tree_search *search) {
    const samples *data = &search->data;
    shared_state *shared = &search->shared;
    int max_nodes = (int)search->settings.max_nodes;
    max_nodes += max_nodes < TIGHT_LIMIT ? COEFFICIENT_NODES : 0;
    length_price price = automatic_price(&search->settings, &data->facts);
    shared->main = (fitness){&data->main, &search->main_atoms, price, max_nodes,
                             fmin(GAIN_PER_PRICE * price.rate, MAIN_GAIN)};
    for (int k = 0; k < SCOUT_VIEWS; k++)
        shared->scouts[k] = (fitness){
            &data->scouts[k], &search->scout_atoms, {0, 0, 0}, TREE_MAX_NODES, SCOUT_GAIN};
    search->ranked.settings = &search->settings;
    search->ranked.price = price;
    search->ranked.price.rate /= data->facts.loss_scale;
    search->level = search->law_complexity = INFINITY;

    for (size_t i = 0; i < CLIMBERS; i++) {
        search->climbers[i].view = i % SCOUT_VIEWS;
        search->climbers[i].next_start = i / SCOUT_VIEWS;
    }
    search->noise = no_noise_source(true);

    expression constant;
    expression_clear(&constant);
    expression_add(&constant, 0, PART_TERM, NEARLY_ZERO);
    move_settle(ev, &shared->main, &constant, CONSTANT_FIT_STEPS);
    archive_add(&shared->found, data->main.loss, &constant);
    if (!has_choices(search))
        return;
    library_build(ev, &search->main_atoms, &data->main, false);
    if (may_scout(&data->main))
        library_build(ev, &search->scout_atoms, data->scouts, true);
}

tree_search *tree_search_new(job *work, const tree_settings *settings, const dataset *training,
                             const double *targets) {
    tree_search *search = memory_new(work, 1, 1, sizeof *search);
    if (!search)
        return NULL;
    search->settings = *settings;
    search->stream = (random_stream){settings->seed};
    search->frontier = memory_new(work, settings->frontier_size, 1, sizeof(tree_formula));
    search->outputs = memory_new(work, max_size(settings->top_k, 1), 1, sizeof(tree_formula));
    scratch_mark mark = scratch_top(work);
    evaluator *ev = evaluator_new(work, &search->data, 0);
    search->data.facts.operators = settings->operators;
    if (ev && samples_draw(work, &search->data, training, targets, settings->loss,
                           settings->huber_delta, settings->outliers, &search->stream))
        prepare(ev, search);
    scratch_release(work, mark);
    if (job_ok(work))
        return search;
    tree_search_free(search);
    return NULL;
}

void tree_search_free(tree_search *search) {
    if (!search)
        return;
    samples_free(&search->data);
    library_free(&search->scout_atoms);
    library_free(&search->main_atoms);
    memory_free(search->frontier);
    memory_free(search->outputs);
    memory_free(search);
}

static void climb_task(job *worker, void *context, size_t index) {
    tree_search *search = context;
    climber *own = &search->climbers[index];
    evaluator *ev = evaluator_new(worker, &search->data, own->seed);
    if (!ev)
        return;
    climb_scout(ev, &search->shared, own);
    climb_walk(ev, &search->shared, own);
}

static void run_generation(job *work, tree_search *search) {
    shared_state *shared = &search->shared;
    budget plan = plan_generation(shared, &search->data.facts, search->settings.population,
                                  search->generation);
    double allowance = plan.work / (double)CLIMBERS, scouting = plan.scouting;
    double walkers = ceil((double)CLIMBERS * (1 - scouting) * WALKER_SHARE);
    for (climber *own = search->climbers; own < search->climbers + CLIMBERS; own++) {
        own->scout_credit += scouting * allowance;
        own->walk_credit +=
            (double)(own - search->climbers) < walkers ? (1 - scouting) * plan.work / walkers : 0;
        own->seed = random_raw(&search->stream);
        own->found.count = own->scouted.count = 0;
    }
    parallel_for(work, CLIMBERS, 4 * plan.work, climb_task, search);
    for (climber *own = search->climbers; own < search->climbers + CLIMBERS; own++) {
        for (int i = 0; i < own->scouted.count; i++)
            archive_add(&shared->scouted[own->view], SYM_LOSS_MSE, &own->scouted.entries[i]);
        for (int i = 0; i < own->found.count; i++)
            archive_add(&shared->found, shared->main.rows->loss, &own->found.entries[i]);
    }
}

/* Drafts up to `limit` of the archive's new entries, the best first; before those, the constant. */
static size_t draft_finds(tree_search *search, size_t limit) {
    archive *found = &search->shared.found;
    size_t count = 0;
    for (; count < limit; count++) {
        int best = -1;
        for (int i = 0; i < found->count && best != 0; i++)
            if (!found->proposed[i] &&
                (best < 0 || fitness_of(&search->shared.main, &found->entries[i]) <
                                 fitness_of(&search->shared.main, &found->entries[best])))
                best = i;
        if (best < 0)
            break;
        found->proposed[best] = true;
        search->drafts[count].source = found->entries[best];
    }
    return count;
}

static bool finish_draft(evaluator *ev, const tree_settings *settings, candidate *draft) {
    const sym_settings *set = settings->with_units;
    if (!finish_formula(ev, &draft->source, settings->max_nodes, &draft->formula) ||
        (set && !give_units(ev->work, set->units, settings->max_nodes, &draft->formula)))
        return false;
    if (set && !is_exact(settings->loss, draft->source.loss))
        round_pure_numbers(ev->work, set, settings->problem, &draft->formula);
    return true;
}

static void finish_task(job *worker, void *context, size_t index) {
    tree_search *search = context;
    candidate *draft = &search->drafts[index];
    evaluator *ev = evaluator_new(worker, &search->data, 0);
    search->finished[index] = ev && finish_draft(ev, &search->settings, draft);
}

static void finish_drafts(job *work, tree_search *search, size_t count) {
    parallel_for(work, count, 2e3 * (double)count * search->data.full.rows, finish_task, search);
    for (size_t i = 0; i < count && job_ok(work); i++)
        if (search->finished[i]) {
            search->batch[search->pending] = search->drafts[i].formula;
            search->drafts[search->pending++] = search->drafts[i];
        }
}

/* The noise is not known yet, so each formula is fitted under its own. */
static void adopt(evaluator *ev, tree_search *search, const expression *s) {
    expression copy = *s;
    move_settle(ev, &search->shared.main, &copy, CONSTANT_FIT_STEPS);
    if (!is_eligible(&search->shared.main, &copy) || !is_regular(ev, &search->data.main, &copy))
        return;
    archive_add(&search->shared.found, search->data.main.loss, &copy);
    candidate *draft = &search->drafts[search->pending];
    draft->source = *s;
    if (search->settings.learns_noise)
        fit_under_own_noise(ev, &search->data, &draft->source);
    if (finish_draft(ev, &search->settings, draft))
        search->batch[search->pending++] = draft->formula;
}

void tree_search_adopt(job *work, tree_search *search, const tree_search *reduced,
                       const dimensionless_groups *groups) {
    sample *full = &search->data.full;
    if (search->pending == 0) /* the constant must be ranked first */
        finish_drafts(work, search, draft_finds(search, 1));
    evaluator *ev = evaluator_new(work, &search->data, 0);
    const double *weights = scratch_copy(work, full->weights, (size_t)full->rows);
    for (size_t i = 0; i < reduced->ranked.count && search->pending < TREE_BATCH && job_poll(work);
         i++) {
        expression s = reduced->ranked.front[i].source;
        if (groups_expand(groups, &reduced->data.facts, &search->data.facts, &s))
            adopt(ev, search, &s);
        memcpy(full->weights, weights, (size_t)full->rows * sizeof *weights);
        sample_normalise(full, &search->data.facts);
    }
}

static bool is_over(tree_search *search) {
    const tree_settings *settings = &search->settings;
    const ranking *ranked = &search->ranked;
    if (!has_choices(search) || search->generation >= settings->generations)
        return true;
    if (ranking_has_law(ranked)) {
        double complexity = ranked->front[ranked->count - 1].formula.complexity;
        search->idle_generations =
            complexity < search->law_complexity ? 0 : search->idle_generations + 1;
        search->law_complexity = complexity;
        return search->idle_generations >= law_patience(ranked);
    }
    double level = ranking_level(ranked);
    if (level < search->level - log1p(settings->tol))
        search->level = level, search->idle_generations = 0;
    else
        search->idle_generations++;
    return settings->early_stop_rounds && search->idle_generations >= settings->early_stop_rounds;
}

/* A small given penalty asks for longer formulas than the automatic price would let grow. */
static void follow_penalty(tree_search *search) {
    const ranking *ranked = &search->ranked;
    double loss = ranking_least_loss(ranked);
    double price = search->settings.complexity_penalty *
                   (search->settings.loss == SYM_LOSS_LOGLOSS ? 2 : 1 / loss);
    if (!isnan(price))
        search->shared.main.price.rate =
            search->data.facts.loss_scale *
            fmin(fmax(price, LEAST_PRICE_SHARE * ranked->price.rate), ranked->price.rate);
}

/* By either of the limits that end a search without a law. */
static bool is_half_over(const tree_search *search) {
    size_t patience = search->settings.early_stop_rounds;
    return search->generation >= search->settings.generations / 2 ||
           (patience > 0 && search->idle_generations + 1 >= patience / 2);
}

static void reweigh(job *work, tree_search *search) {
    if (search->noise.early && is_half_over(search))
        search->noise = no_noise_source(false);
    scratch_mark mark = scratch_top(work);
    evaluator *ev = evaluator_new(work, &search->data, 0);
    if (ev && follow_noise(ev, &search->data, &search->shared, &search->noise))
        for (climber *own = search->climbers; own < search->climbers + CLIMBERS; own++)
            own->max_nodes = 0; /* its walk starts again */
    scratch_release(work, mark);
}

/* The weights may have come from another formula, so the chosen one is drafted again under its own.
 */
static size_t draft_closing_batch(job *work, tree_search *search) {
    const ranking *ranked = &search->ranked;
    size_t count = draft_finds(search, ARCHIVE_SIZE);
    if (!search->settings.learns_noise || !has_choices(search) || ranking_has_law(ranked))
        return count;
    scratch_mark mark = scratch_top(work);
    evaluator *ev = evaluator_new(work, &search->data, 0);
    search->drafts[count].source = ranked->front[ranking_choice(ranked)].source;
    count += ev && fit_under_own_noise(ev, &search->data, &search->drafts[count].source);
    scratch_release(work, mark);
    return count;
}

static void conclude(job *work, tree_search *search) {
    ranking *ranked = &search->ranked;
    size_t chosen = ranking_choice(ranked), count = 0;
    search->penalty = ranking_penalty(ranked);
    candidate *pool[1 + TREE_BATCH + TREE_MAX_FORMULAS];
    pool[count++] = &ranked->front[chosen];
    for (size_t i = 0; i < search->suggestion_count; i++)
        pool[count++] = &search->drafts[i];
    for (size_t i = ranked->count; i-- > 0;)
        pool[count++] = &ranked->front[i];
    for (size_t i = 0; i < count; i++)
        pool[i]->formula.objective = ranking_objective(ranked, &pool[i]->formula);
    scratch_mark mark = scratch_top(work);
    evaluator *ev = evaluator_new(work, &search->data, 0);
    if (ev)
        search->output_count =
            features_select(ev, (const candidate *const *)pool, search->settings.top_k ? count : 1,
                            search->settings.top_k, search->outputs);
    scratch_release(work, mark);
    ranking_finish(ranked, search->settings.frontier_size, chosen);
    for (size_t i = 0; i < ranked->count; i++)
        search->frontier[i] = ranked->front[i].formula;
}

static void advance(job *work, tree_search *search) {
    const ranking *ranked = &search->ranked;
    if (search->phase == CLIMBING && search->generation > 0 && is_over(search))
        search->phase = CLOSING;
    switch (search->phase) {
    case CLIMBING:
        if (search->generation > 0)
            follow_penalty(search);
        if (has_choices(search))
            run_generation(work, search);
        if (has_choices(search) && search->settings.learns_noise)
            reweigh(work, search);
        search->generation++;
        finish_drafts(work, search, draft_finds(search, PROPOSED_PER_GENERATION));
        if (ranked->count + search->pending == 0)
            job_reject(work, "no formula can hold these targets within float64");
        return;
    case CLOSING:
        finish_drafts(work, search, draft_closing_batch(work, search));
        break;
    case SUGGESTING:
        if (search->settings.top_k > 1)
            finish_drafts(work, search,
                          features_suggest(&ranked->front[ranking_choice(ranked)].source,
                                           &search->data.facts, search->drafts, TREE_BATCH));
        search->suggestion_count = search->pending;
        break;
    default:
        conclude(work, search);
    }
    search->phase++;
}

size_t tree_search_propose(job *work, tree_search *search, const tree_formula **batch) {
    while (search->pending == 0 && search->phase != ENDED && job_poll(work))
        advance(work, search);
    *batch = search->batch;
    return job_ok(work) ? search->pending : 0;
}

void tree_search_accept(tree_search *search, const double *train_losses, const double *valid_losses,
                        const double *outlier_losses) {
    for (size_t i = 0; i < search->pending; i++) {
        search->drafts[i].formula.train_loss = train_losses[i];
        search->drafts[i].formula.valid_loss = valid_losses[i];
        search->drafts[i].outlier_loss = outlier_losses[i];
        ranking_add(&search->ranked, &search->drafts[i]);
    }
    search->pending = 0;
}

double tree_search_progress(const tree_search *search) {
    return search->phase == CLIMBING
               ? (double)search->generation / (double)(search->settings.generations + 1)
               : 1;
}

size_t tree_search_frontier(const tree_search *search, const tree_formula **formulas) {
    *formulas = search->frontier;
    return search->ranked.count;
}

size_t tree_search_outputs(const tree_search *search, const tree_formula **formulas) {
    *formulas = search->outputs;
    return search->output_count;
}

double tree_search_penalty(const tree_search *search) {
    return search->penalty;
}
