/* The parameter table: every name, type, default and range, and the rules between them. */
#ifndef BASIS_PARAMS_PARAMS_H
#define BASIS_PARAMS_PARAMS_H

#include "base/order.h"
#include "params/rules.h"

/* Payloads store these numbers, so a new choice goes last. */
typedef enum { METHOD_ELM, METHOD_RVFL, METHOD_RFF, METHOD_NYSTROM } map_method;
typedef enum { ACTIVATION_TANH, ACTIVATION_RELU, ACTIVATION_SIGMOID } map_activation;
typedef enum { SAMPLING_GAUSSIAN, SAMPLING_SWIM } map_sampling;
typedef enum { KERNEL_RBF, KERNEL_MATERN32, KERNEL_LAPLACE } map_kernel;
enum { READOUT_RIDGE, READOUT_LOGISTIC };
enum { TASK_REGRESSION, TASK_CLASSIFICATION };
enum { PRECISION_FLOAT64, PRECISION_FLOAT32 };
enum { CLASS_WEIGHT_BALANCED };
enum { THRESHOLD_F1, THRESHOLD_BALANCED_ACCURACY }; /* any other value is a probability */
enum {
    TARGET_SQUARED_ERROR,
    TARGET_POISSON,
    TARGET_GAMMA,
    TARGET_TWEEDIE
}; /* losses/loss.c lists them all */
enum { EFFORT_FAST, EFFORT_BALANCED, EFFORT_BEST };

typedef enum param_id {
    PARAM_METHOD,
    PARAM_N_COMPONENTS,
    PARAM_ACTIVATION,
    PARAM_SAMPLING,
    PARAM_KERNEL,
    PARAM_GAMMA,
    PARAM_SCALE,
    PARAM_SEED,
    PARAM_TASK,
    PARAM_READOUT,
    PARAM_ALPHA,
    PARAM_TOL,
    PARAM_MAX_ITER,
    PARAM_LOSS,
    PARAM_EFFORT,
    PARAM_PRECISION,
    PARAM_CLASS_WEIGHT,
    PARAM_THRESHOLD,
    PARAM_CATEGORICAL,
    PARAM_MONOTONIC,
    PARAM_TEXT_COLUMNS,
    PARAM_TIME,
    PARAM_EXPOSURE,
    PARAM_N_JOBS,
    PARAM_COUNT
} param_id;

extern const param_rule PARAM_RULES[PARAM_COUNT];

/* Every value as a number, and NAN for "auto" or null. */
typedef struct settings {
    basis_kind kind;
    double values[PARAM_COUNT];
    uint64_t secret; /* no parameter, and in no file: during a fit, blend_secret of its rows */
} settings;

settings settings_default(basis_kind kind);

static inline bool param_applies(param_id id, basis_kind kind) {
    return PARAM_RULES[id].kinds >> kind & 1;
}

static inline bool param_is_stored(param_id id, basis_kind kind) {
    return PARAM_RULES[id].in_payload && param_applies(id, kind);
}

static inline bool setting_given(const settings *set, param_id id) {
    return !isnan(set->values[id]);
}

static inline bool setting_is(const settings *set, param_id id, int choice) {
    return set->values[id] == choice;
}

/* Whether the method's units are activations, which have a scale and a sampling, not a gamma. */
static inline bool is_network(const settings *set) {
    return setting_is(set, PARAM_METHOD, METHOD_ELM) || setting_is(set, PARAM_METHOD, METHOD_RVFL);
}

/* Whether the threshold names a measure, by which held-out scores are to choose it. */
static inline bool threshold_is_tuned(const settings *set) {
    return rule_is_choice(&PARAM_RULES[PARAM_THRESHOLD], set->values[PARAM_THRESHOLD]);
}

/* A resolved choice or count. */
static inline size_t setting_size(const settings *set, param_id id) {
    return (size_t)set->values[id];
}

static inline void setting_fill(settings *set, param_id id, double value) {
    if (!setting_given(set, id))
        set->values[id] = value;
}

/* The number of choices, of which a kind may have only the first few. */
size_t param_choice_count(param_id id, basis_kind kind);
bool param_accepts(param_id id, basis_kind kind, double value);

bool settings_assign(job *work, settings *set, const char *name, param_value value);
bool settings_check(job *work, const settings *set);

#endif
