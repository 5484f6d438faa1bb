#include "symbolic/model/parameters.h"

#include <float.h>

#include "base/sizes.h"

const char *const STRATEGY_NAMES[2] = {"tree", "family"};
const char *const BACKEND_NAMES[2] = {"c", "polygrad"};
const char *const SYM_LOSS_NAMES[4] = {"mse", "mae", "huber", "logloss"};

enum { TREES = 1 << STRATEGY_TREE, FAMILIES = 1 << STRATEGY_FAMILY, BOTH = TREES | FAMILIES };

/* A parameter has several rows where strategies or kinds differ. A default of NAN depends on the
 * other parameters or on the data. */
typedef struct table_row {
    sym_param id;
    unsigned strategies;
    param_rule rule;
} table_row;

/* clang-format off */
#define INTEGER(kinds, initial, from, to) PARAM_INTEGER, kinds, initial, .low = from, .high = to, \
    .range_in_words = "an integer from " #from " to " #to
#define REAL(kinds, initial, from, to) PARAM_REAL, kinds, initial, .low = from, .high = to, \
    .range_in_words = "a number from " #from " to " #to
#define NOT_NEGATIVE(kinds, initial) PARAM_REAL, kinds, initial, .high = MAX_REAL, \
    .range_in_words = "a number from 0 to below 2^53"
#define CHOICE(kinds, initial, ...) PARAM_CHOICE, kinds, initial, .choices = {__VA_ARGS__}
#define BOOLEAN(kinds, initial) PARAM_BOOLEAN, kinds, initial, .range_in_words = "true or false"
#define OPERATOR_WORDS "'basic', 'smooth', 'full' or a list of operator names or ids"

static const table_row TABLE[] = {
    {SYM_STRATEGY, BOTH, {"strategy", "strategy", CHOICE(FOR_ALL_KINDS, STRATEGY_TREE, "tree", "family")}},
    {SYM_BACKEND, BOTH, {"backend", "backend", CHOICE(FOR_ALL_KINDS, BACKEND_C, "c", "polygrad")}},
    {SYM_ENGINE, BOTH, {"engine", "engine", CHOICE(FOR_ALL_KINDS, NAN, "c", "wasm", "c-wasm", "auto", "pg-family")}},
    {SYM_SEED, BOTH, {"seed", "seed", INTEGER(FOR_ALL_KINDS, 42, 0, 4294967295)}},
    {SYM_FRONTIER_SIZE, BOTH, {"frontier_size", "frontierSize", INTEGER(FOR_ALL_KINDS, 16, 1, 128)}},
    {SYM_COMPLEXITY_PENALTY, BOTH, {"complexity_penalty", "complexityPenalty", NOT_NEGATIVE(FOR_ALL_KINDS, NAN),
        .automatic = true}},
    {SYM_CLASSES, BOTH, {"classes", "classes", PARAM_LIST, FOR_CLASSIFIERS, NAN,
        .range_in_words = "a list of 2 to 128 distinct labels"}},
    {SYM_CLASS_WEIGHT, BOTH, {"class_weight", "classWeight", CHOICE(FOR_CLASSIFIERS, NAN, "balanced"),
        .nullable = true, .range_in_words = "'balanced' or a mapping from labels to weights"}},
    {SYM_N_JOBS, BOTH, {"n_jobs", "nJobs", PARAM_INTEGER, FOR_ALL_KINDS, NAN, .nullable = true, .nonzero = true,
        .low = -1024, .high = 1024, .range_in_words = "a non-zero integer from -1024 to 1024"}},

    {SYM_POPULATION, TREES, {"population", "population", INTEGER(FOR_ALL_KINDS, 256, 8, 20000)}},
    {SYM_GENERATIONS, TREES, {"generations", "generations", INTEGER(FOR_ALL_KINDS, 70, 1, 2147483647)}},
    {SYM_OPERATOR_SET, TREES, {"operator_set", "operatorSet", CHOICE(FOR_ALL_KINDS, SYM_SET_FULL, "basic", "smooth", "full")}},
    {SYM_OPERATORS, TREES, {"operators", "operators", CHOICE(FOR_ALL_KINDS, NAN, "basic", "smooth", "full"),
        .range_in_words = OPERATOR_WORDS}},
    {SYM_VALIDATION_FRACTION, TREES, {"validation_fraction", "validationFraction", REAL(FOR_ALL_KINDS, 0, 0, 0.8)}},
    {SYM_EARLY_STOP_ROUNDS, TREES, {"early_stop_rounds", "earlyStopRounds", INTEGER(FOR_ALL_KINDS, 20, 0, 2147483647)}},
    {SYM_TOL, TREES, {"tol", "tol", NOT_NEGATIVE(FOR_ALL_KINDS, 1e-3)}},
    {SYM_LOSS, TREES, {"loss", "loss", CHOICE(FOR_REGRESSORS | FOR_TRANSFORMERS, SYM_LOSS_AUTO, "mse", "mae", "huber", "logloss", "auto")}},
    {SYM_LOSS, TREES, {"loss", "loss", CHOICE(FOR_CLASSIFIERS, 0, "logloss", "auto"), .range_in_words = "'logloss' for a tree classifier"}},
    {SYM_MAX_NODES, TREES, {"max_nodes", "maxNodes", INTEGER(FOR_ALL_KINDS, NAN, 1, 255)}},
    {SYM_HUBER_DELTA, TREES, {"huber_delta", "huberDelta", PARAM_REAL, FOR_REGRESSORS | FOR_TRANSFORMERS, 1,
        .low = DBL_TRUE_MIN, .high = MAX_REAL, .range_in_words = "a number above 0 and below 2^53"}},
    {SYM_FINAL_SELECTOR, TREES, {"final_selector", "finalSelector",
        CHOICE(FOR_ALL_KINDS, 0, "objective", "loss", "score", "validloss", "validationloss")}},
    {SYM_TOP_K, TREES, {"top_k", "topK", INTEGER(FOR_TRANSFORMERS, NAN, 1, 128)}},
    {SYM_TEMPLATE, TREES, {"template", "template", PARAM_TEXT, FOR_ESTIMATORS, NAN,
        .range_in_words = "a formula as text, such as 'a * x / (b + x)'"}},
    {SYM_UNITS, TREES, {"units", "units", PARAM_LIST, FOR_REGRESSORS, NAN,
        .range_in_words = "a list or a mapping of texts, such as 'kg*m/s^2', for the columns and y"}},

    {SYM_POPULATION, FAMILIES, {"population", "population", INTEGER(FOR_ESTIMATORS, 128, 4, 4096)}},
    {SYM_GENERATIONS, FAMILIES, {"generations", "generations", INTEGER(FOR_ESTIMATORS, 40, 1, 100000)}},
    {SYM_OPERATOR_SET, FAMILIES, {"operator_set", "operatorSet", CHOICE(FOR_ESTIMATORS, SYM_SET_FULL, "basic", "smooth", "full"),
        .range_in_words = OPERATOR_WORDS}},
    {SYM_OPERATORS, FAMILIES, {"operators", "operators", CHOICE(FOR_ESTIMATORS, NAN, "basic", "smooth", "full"),
        .range_in_words = OPERATOR_WORDS}},
    {SYM_VALIDATION_FRACTION, FAMILIES, {"validation_fraction", "validationFraction", PARAM_REAL, FOR_ESTIMATORS, 0,
        .high = 1 - DBL_EPSILON / 2, .range_in_words = "a number from 0 to below 1"}},
    {SYM_EARLY_STOP_ROUNDS, FAMILIES, {"early_stop_rounds", "earlyStopRounds", INTEGER(FOR_ESTIMATORS, NAN, 0, 2147483647)}},
    {SYM_TOL, FAMILIES, {"tol", "tol", NOT_NEGATIVE(FOR_ESTIMATORS, NAN)}},
    {SYM_LOSS, FAMILIES, {"loss", "loss", CHOICE(FOR_ESTIMATORS, 0, "mse", "auto"), .range_in_words = "'mse' with strategy 'family'"}},
    {SYM_TERMS, FAMILIES, {"terms", "terms", INTEGER(FOR_ESTIMATORS, 6, 1, 32)}},
    {SYM_HIERARCHICAL, FAMILIES, {"hierarchical", "hierarchical", BOOLEAN(FOR_ESTIMATORS, false)}},
    {SYM_RIDGE, FAMILIES, {"ridge", "ridge", NOT_NEGATIVE(FOR_ESTIMATORS, 0)}},
    {SYM_ELITE_COUNT, FAMILIES, {"elite_count", "eliteCount", INTEGER(FOR_ESTIMATORS, NAN, 1, 4095)}},
    {SYM_ISLANDS, FAMILIES, {"islands", "islands", INTEGER(FOR_ESTIMATORS, 1, 1, 2048)}},
    {SYM_MUTATION_RATE, FAMILIES, {"mutation_rate", "mutationRate", REAL(FOR_ESTIMATORS, 0.7, 0, 1)}},
    {SYM_CROSSOVER_RATE, FAMILIES, {"crossover_rate", "crossoverRate", REAL(FOR_ESTIMATORS, 0.3, 0, 1)}},
    {SYM_IMMIGRANT_RATE, FAMILIES, {"immigrant_rate", "immigrantRate", REAL(FOR_ESTIMATORS, 0, 0, 0.5)}},
    {SYM_LOCAL_REFINE_INTERVAL, FAMILIES, {"local_refine_interval", "localRefineInterval", INTEGER(FOR_ESTIMATORS, 0, 0, 100000)}},
    {SYM_LOCAL_REFINE_COUNT, FAMILIES, {"local_refine_count", "localRefineCount", INTEGER(FOR_ESTIMATORS, 0, 0, 32)}},
    {SYM_POLISH_PASSES, FAMILIES, {"polish_passes", "polishPasses", INTEGER(FOR_ESTIMATORS, 0, 0, 40)}},
    {SYM_POLISH_BATCH_SIZE, FAMILIES, {"polish_batch_size", "polishBatchSize", INTEGER(FOR_ESTIMATORS, 0, 0, 512)}},
    {SYM_POLISH_METHOD, FAMILIES, {"polish_method", "polishMethod", CHOICE(FOR_ESTIMATORS, POLISH_COORDINATE, "coordinate", "lm")}},
    {SYM_SCALE_AWARE, FAMILIES, {"scale_aware", "scaleAware", BOOLEAN(FOR_ESTIMATORS, true)}},
    {SYM_LOSS_SCALE, FAMILIES, {"loss_scale", "lossScale", CHOICE(FOR_REGRESSORS, NAN, "absolute", "target-variance")}},
    {SYM_LOSS_SCALE, FAMILIES, {"loss_scale", "lossScale", CHOICE(FOR_CLASSIFIERS, LOSS_SCALE_ABSOLUTE, "absolute"),
        .range_in_words = "'absolute' for a classifier"}},
    {SYM_BATCH_SIZE, FAMILIES, {"batch_size", "batchSize", INTEGER(FOR_ESTIMATORS, NAN, 1, 512)}},
    {SYM_SCORER_DTYPE, FAMILIES, {"scorer_dtype", "scorerDtype", CHOICE(FOR_ESTIMATORS, SCORER_FLOAT64, "float64", "float32")}},
};
/* clang-format on */

const param_rule *sym_rule(sym_param id, sym_strategy strategy, basis_kind kind) {
    if (strategy == STRATEGY_FAMILY && kind == BASIS_TRANSFORMER)
        return NULL;
    for (const table_row *row = TABLE; row < TABLE + COUNT_OF(TABLE); row++)
        if (row->id == id && row->strategies >> strategy & 1 && row->rule.kinds >> kind & 1)
            return &row->rule;
    return NULL;
}

const param_rule *sym_any_rule(sym_param id) {
    const table_row *row = TABLE;
    while (row->id != id)
        row++;
    return &row->rule;
}

sym_param sym_param_named(const char *name) {
    for (const table_row *row = TABLE; row < TABLE + COUNT_OF(TABLE); row++)
        if (rule_has_name(&row->rule, name))
            return row->id;
    return SYM_PARAM_COUNT;
}
