#include "symbolic/model/legacy_params.h"

#include <string.h>

/* Its place among the choices of engine. */
enum { ENGINE_PG_FAMILY = 4 };

const char *const SYM_REFUSED[][2] = {
    {"max_depth", "maxDepth"},
    {"tournament_size", "tournamentSize"},
    {"brood_size", "broodSize"},
    {"constant_rate", "constantRate"},
    {"const_min", "constMin"},
    {"const_max", "constMax"},
    {"migration_interval", "migrationInterval"},
    {"migration_count", "migrationCount"},
    {"warmup_generations", "warmupGenerations"},
    {"warmup_min_nodes", "warmupMinNodes"},
    {"row_sample_size", "rowSampleSize"},
    {"complexity_hof_size", "complexityHofSize"},
    {"complexity_bucket_width", "complexityBucketWidth"},
    {"stack_summaries", "stackSummaries"},
    {"eval_cache_size", "evalCacheSize"},
    {"tensor_device", "tensorDevice"},
    {"own_polygrad_runtime", "ownPolygradRuntime"},
    {"score_mode", "scoreMode"},
    {"gather_mode", "gatherMode"},
    {"jit", "jit"},
    {NULL, NULL},
};

bool legacy_check_name(job *work, const char *name) {
    for (size_t i = 0; SYM_REFUSED[i][0]; i++)
        if (strcmp(name, SYM_REFUSED[i][0]) == 0 || strcmp(name, SYM_REFUSED[i][1]) == 0)
            return job_reject(
                work, "%s is a parameter of wlearn-sym that has no meaning in this search; drop it",
                name);
    return true;
}

bool legacy_select(job *work, const entry *params, int engine, int strategy, int backend,
                   sym_selection *selected) {
    if (engine < 0)
        return true;
    *selected = engine == ENGINE_PG_FAMILY ? (sym_selection){STRATEGY_FAMILY, BACKEND_POLYGRAD}
                                           : (sym_selection){STRATEGY_TREE, BACKEND_C};
    bool other_strategy = strategy >= 0 && strategy != (int)selected->strategy;
    if (!other_strategy && (backend < 0 || backend == (int)selected->backend))
        return true;
    return job_reject(
        work, "engine '%s' means strategy '%s' and backend '%s', which conflicts with %s '%s'",
        sym_given(params, SYM_ENGINE)->text, STRATEGY_NAMES[selected->strategy],
        BACKEND_NAMES[selected->backend], other_strategy ? "strategy" : "backend",
        sym_given(params, other_strategy ? SYM_STRATEGY : SYM_BACKEND)->text);
}

void legacy_resolve_aliases(sym_settings *set) {
    if (set->values[SYM_FINAL_SELECTOR] >= SELECTOR_COUNT)
        set->values[SYM_FINAL_SELECTOR] = LEAST_LOSS;
}
