#include "symbolic/model/completion.h"

#include <math.h>

#include "symbolic/model/operators.h"

enum {
    DEFAULT_TOP_K = 8,
    DEFAULT_ELITES = 8,
    MAX_BATCH = 512,
    USUAL_NODES = 63,
    MOST_DEFAULT_NODES = 131
};

/* The name of `id` in the style of `model`, which the caller gave. */
static const char *spelling(const entry *params, sym_param id, sym_param model) {
    const entry *given = sym_given(params, id);
    return given                                               ? given->key
           : prefers_camel_case(sym_given(params, model)->key) ? sym_any_rule(id)->camel_name
                                                               : sym_any_rule(id)->name;
}

/* Defaults never break these limits, so a value that does was given. */
static void limit(job *work, const entry *params, const sym_settings *set, sym_param id,
                  double most, const char *relation, sym_param other) {
    if (set->values[id] > most)
        job_reject(work, "%s must be %s %s, which is %.0f; got %.0f", spelling(params, id, id),
                   relation, spelling(params, other, id), set->values[other], set->values[id]);
}

static void require(job *work, const entry *params, bool broken, sym_param id, sym_param other,
                    const char *needed) {
    if (broken)
        job_reject(work, "%s needs %s %s", spelling(params, id, id), spelling(params, other, id),
                   needed);
}

static void fill(sym_settings *set, sym_param id, double value) {
    if (isnan(set->values[id]))
        set->values[id] = value;
}

static void complete_tree(job *work, const entry *params, sym_settings *set) {
    double *values = set->values;
    fill(set, SYM_OPERATORS, operators_of_preset(STRATEGY_TREE, sym_size(set, SYM_OPERATOR_SET)));
    fill(set, SYM_TOP_K,
         set->kind == BASIS_TRANSFORMER ? fmin(DEFAULT_TOP_K, values[SYM_FRONTIER_SIZE]) : 0);
    limit(work, params, set, SYM_TOP_K, values[SYM_FRONTIER_SIZE], "at most", SYM_FRONTIER_SIZE);
    require(work, params,
            sym_given(params, SYM_HUBER_DELTA) && !sym_is(set, SYM_LOSS, SYM_LOSS_HUBER),
            SYM_HUBER_DELTA, SYM_LOSS, "'huber'");
}

static void complete_family(job *work, const entry *params, sym_settings *set) {
    double *values = set->values, population = values[SYM_POPULATION];
    fill(set, SYM_OPERATORS, values[SYM_OPERATOR_SET]);
    fill(set, SYM_ELITE_COUNT, fmin(DEFAULT_ELITES, floor(population / 4)));
    fill(set, SYM_BATCH_SIZE, fmin(MAX_BATCH, population));
    limit(work, params, set, SYM_ELITE_COUNT, population - 1, "below", SYM_POPULATION);
    limit(work, params, set, SYM_ISLANDS, population / 2, "at most half of", SYM_POPULATION);
    limit(work, params, set, SYM_LOCAL_REFINE_COUNT, population, "at most", SYM_POPULATION);

    bool interval = values[SYM_LOCAL_REFINE_INTERVAL] > 0,
         count = values[SYM_LOCAL_REFINE_COUNT] > 0;
    bool polish = values[SYM_POLISH_PASSES] > 0, batched = values[SYM_POLISH_BATCH_SIZE] > 0;
    bool lm = sym_is(set, SYM_POLISH_METHOD, POLISH_LM);
    require(work, params, interval && !count, SYM_LOCAL_REFINE_INTERVAL, SYM_LOCAL_REFINE_COUNT,
            "above 0");
    require(work, params, count && !interval, SYM_LOCAL_REFINE_COUNT, SYM_LOCAL_REFINE_INTERVAL,
            "above 0");
    require(work, params, count && !polish, SYM_LOCAL_REFINE_COUNT, SYM_POLISH_PASSES, "above 0");
    require(work, params, batched && !polish, SYM_POLISH_BATCH_SIZE, SYM_POLISH_PASSES, "above 0");
    require(work, params, lm && !polish, SYM_POLISH_METHOD, SYM_POLISH_PASSES,
            "above 0 to be 'lm'");
    require(work, params, lm && batched, SYM_POLISH_METHOD, SYM_POLISH_BATCH_SIZE, "0 to be 'lm'");
}

void resolve_loss(sym_settings *set) {
    bool tree = set->selected.strategy == STRATEGY_TREE;
    set->learns_noise =
        tree && set->kind != BASIS_CLASSIFIER && sym_is(set, SYM_LOSS, SYM_LOSS_AUTO);
    if (tree && set->kind == BASIS_CLASSIFIER)
        set->values[SYM_LOSS] = SYM_LOSS_LOGLOSS;
    else if (!tree || set->learns_noise)
        set->values[SYM_LOSS] = SYM_LOSS_MSE;
}

void complete_settings(job *work, const entry *params, sym_settings *set) {
    resolve_loss(set);
    (set->selected.strategy == STRATEGY_TREE ? complete_tree : complete_family)(work, params, set);
    set->operators = (unsigned)set->values[SYM_OPERATORS];
}

/* A line takes four nodes a column, and must fit for as many columns as the search sees. */
void complete_for_table(sym_settings *set, size_t inputs) {
    fill(set, SYM_MAX_NODES, fmin(fmax(4 * (double)inputs + 3, USUAL_NODES), MOST_DEFAULT_NODES));
}
