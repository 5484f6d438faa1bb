/* The symbolic parameter table: every name, type, default and range. */
#ifndef BASIS_SYMBOLIC_MODEL_PARAMETERS_H
#define BASIS_SYMBOLIC_MODEL_PARAMETERS_H

#include "params/rules.h"

typedef enum { STRATEGY_TREE, STRATEGY_FAMILY } sym_strategy;
typedef enum { BACKEND_C, BACKEND_POLYGRAD } sym_backend;
/* SYM1 stores the numbers of the next three. Settings resolve "auto" into one of the other losses.
 */
typedef enum {
    SYM_LOSS_MSE,
    SYM_LOSS_MAE,
    SYM_LOSS_HUBER,
    SYM_LOSS_LOGLOSS,
    SYM_LOSS_AUTO
} sym_loss;
enum { LEAST_OBJECTIVE, LEAST_LOSS, STEEPEST_FALL, SELECTOR_COUNT }; /* of final_selector */
enum { SYM_SET_BASIC, SYM_SET_SMOOTH, SYM_SET_FULL };
enum { POLISH_COORDINATE, POLISH_LM };
enum { LOSS_SCALE_ABSOLUTE, LOSS_SCALE_TARGET_VARIANCE };
enum { SCORER_FLOAT64, SCORER_FLOAT32 };

enum { SYM_MAX_CLASSES = 128 };

extern const char *const STRATEGY_NAMES[2], *const BACKEND_NAMES[2], *const SYM_LOSS_NAMES[4];

typedef enum sym_param {
    SYM_STRATEGY,
    SYM_BACKEND,
    SYM_ENGINE,
    SYM_POPULATION,
    SYM_GENERATIONS,
    SYM_FRONTIER_SIZE,
    SYM_OPERATOR_SET,
    SYM_VALIDATION_FRACTION,
    SYM_COMPLEXITY_PENALTY,
    SYM_EARLY_STOP_ROUNDS,
    SYM_TOL,
    SYM_LOSS,
    SYM_SEED,
    SYM_CLASSES,
    SYM_CLASS_WEIGHT,
    SYM_N_JOBS,
    SYM_MAX_NODES,
    SYM_HUBER_DELTA,
    SYM_FINAL_SELECTOR,
    SYM_TOP_K,
    SYM_TEMPLATE,
    SYM_UNITS,
    SYM_TERMS,
    SYM_HIERARCHICAL,
    SYM_RIDGE,
    SYM_OPERATORS,
    SYM_ELITE_COUNT,
    SYM_ISLANDS,
    SYM_MUTATION_RATE,
    SYM_CROSSOVER_RATE,
    SYM_IMMIGRANT_RATE,
    SYM_LOCAL_REFINE_INTERVAL,
    SYM_LOCAL_REFINE_COUNT,
    SYM_POLISH_PASSES,
    SYM_POLISH_BATCH_SIZE,
    SYM_POLISH_METHOD,
    SYM_SCALE_AWARE,
    SYM_LOSS_SCALE,
    SYM_BATCH_SIZE,
    SYM_SCORER_DTYPE,
    SYM_PARAM_COUNT
} sym_param;

/* NULL if that strategy, or that kind of model, does not honour the parameter. */
const param_rule *sym_rule(sym_param id, sym_strategy strategy, basis_kind kind);
/* Any of the parameter's rules, for its names and type. */
const param_rule *sym_any_rule(sym_param id);
/* SYM_PARAM_COUNT if there is none. */
sym_param sym_param_named(const char *name);

#endif
