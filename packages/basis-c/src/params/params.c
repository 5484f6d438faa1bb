#include "params/params.h"

#include <float.h>
#include <string.h>

/* clang-format off */
const param_rule PARAM_RULES[PARAM_COUNT] = {
    [PARAM_METHOD] = {"method", "method", PARAM_CHOICE, FOR_ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .choices = {"elm", "rvfl", "rff", "nystrom"}},
    [PARAM_N_COMPONENTS] = {"n_components", "nComponents", PARAM_INTEGER, FOR_ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .low = 1, .high = 1 << 20,
        .range_in_words = "an integer from 1 to 1048576"},
    [PARAM_ACTIVATION] = {"activation", "activation", PARAM_CHOICE, FOR_ALL_KINDS, ACTIVATION_TANH,
        .in_payload = true, .choices = {"tanh", "relu", "sigmoid"}},
    [PARAM_SAMPLING] = {"sampling", "sampling", PARAM_CHOICE, FOR_ALL_KINDS, SAMPLING_GAUSSIAN,
        .in_payload = true, .choices = {"gaussian", "swim"}},
    [PARAM_KERNEL] = {"kernel", "kernel", PARAM_CHOICE, FOR_ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .choices = {"rbf", "matern32", "laplace"}},
    [PARAM_GAMMA] = {"gamma", "gamma", PARAM_REAL, FOR_ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .low = DBL_TRUE_MIN, .high = MAX_REAL,
        .range_in_words = "a number above 0 and below 2^53"},
    [PARAM_SCALE] = {"scale", "scale", PARAM_REAL, FOR_ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .low = DBL_TRUE_MIN, .high = MAX_REAL,
        .range_in_words = "a number above 0 and below 2^53"},
    [PARAM_SEED] = {"seed", "seed", PARAM_INTEGER, FOR_ALL_KINDS, 42,
        .in_payload = true, .low = 0, .high = UINT32_MAX,
        .range_in_words = "an integer from 0 to 4294967295"},
    [PARAM_TASK] = {"task", "task", PARAM_CHOICE, FOR_TRANSFORMERS, TASK_REGRESSION,
        .in_payload = true, .choices = {"regression", "classification"}},
    [PARAM_READOUT] = {"readout", "readout", PARAM_CHOICE, FOR_ESTIMATORS, NAN,
        .automatic = true, .in_payload = true, .choices = {"ridge", "logistic"}},
    [PARAM_ALPHA] = {"alpha", "alpha", PARAM_REAL, FOR_ESTIMATORS, NAN,
        .automatic = true, .in_payload = true, .low = 0, .high = MAX_REAL,
        .range_in_words = "a number from 0 to below 2^53"},
    [PARAM_TOL] = {"tol", "tol", PARAM_REAL, FOR_ESTIMATORS, 1e-6,
        .in_payload = true, .low = DBL_TRUE_MIN, .high = 1 - DBL_EPSILON / 2,
        .range_in_words = "a number above 0 and below 1"},
    [PARAM_MAX_ITER] = {"max_iter", "maxIter", PARAM_INTEGER, FOR_ESTIMATORS, 300,
        .in_payload = true, .low = 1, .high = 1e6,
        .range_in_words = "an integer from 1 to 1000000"},
    [PARAM_LOSS] = {"loss", "loss", PARAM_CHOICE, FOR_REGRESSORS, NAN,
        .automatic = true, .choices = {"squared_error", "poisson", "gamma", "tweedie", "huber", "absolute_error"}},
    [PARAM_EFFORT] = {"effort", "effort", PARAM_CHOICE, FOR_ESTIMATORS, EFFORT_BALANCED,
        .choices = {"fast", "balanced", "best"}},
    [PARAM_PRECISION] = {"precision", "precision", PARAM_CHOICE, FOR_ESTIMATORS, PRECISION_FLOAT64,
        .choices = {"float64", "float32"}},
    [PARAM_CLASS_WEIGHT] = {"class_weight", "classWeight", PARAM_CHOICE, FOR_CLASSIFIERS, NAN,
        .nullable = true, .choices = {"balanced"},
        .range_in_words = "'balanced' or a mapping from labels to weights"},
    [PARAM_THRESHOLD] = {"threshold", "threshold", PARAM_REAL, FOR_CLASSIFIERS, NAN,
        .nullable = true, .choices = {"f1", "balanced_accuracy"},
        .low = DBL_TRUE_MIN, .high = 1 - DBL_EPSILON / 2,
        .range_in_words = "a probability above 0 and below 1, 'f1', 'balanced_accuracy'"},
    [PARAM_CATEGORICAL] = {"categorical", "categorical", PARAM_LIST, FOR_ALL_KINDS, NAN,
        .nullable = true, .range_in_words = "a list of column names or positions"},
    [PARAM_MONOTONIC] = {"monotonic", "monotonic", PARAM_LIST, FOR_ESTIMATORS, NAN,
        .nullable = true, .range_in_words = "a mapping from columns to 1 or -1"},
    [PARAM_TEXT_COLUMNS] = {"text", "text", PARAM_LIST, FOR_ESTIMATORS, NAN,
        .nullable = true, .range_in_words = "a list of column names or positions"},
    [PARAM_TIME] = {"time", "time", PARAM_TEXT, FOR_ESTIMATORS, NAN,
        .automatic = true, .range_in_words = "a column's name or position, or false"},
    [PARAM_EXPOSURE] = {"exposure", "exposure", PARAM_TEXT, FOR_REGRESSORS, NAN,
        .nullable = true, .range_in_words = "a column's name or position"},
    [PARAM_N_JOBS] = {"n_jobs", "nJobs", PARAM_INTEGER, FOR_ALL_KINDS, NAN,
        .nullable = true, .nonzero = true, .low = -1024, .high = 1024,
        .range_in_words = "a non-zero integer from -1024 to 1024"},
};
/* clang-format on */

settings settings_default(basis_kind kind) {
    settings set = {.kind = kind};
    for (param_id id = 0; id < PARAM_COUNT; id++)
        set.values[id] = PARAM_RULES[id].initial;
    if (kind == BASIS_CLASSIFIER)
        set.values[PARAM_TASK] = TASK_CLASSIFICATION;
    else
        set.values[PARAM_READOUT] = READOUT_RIDGE;
    return set;
}

size_t param_choice_count(param_id id, basis_kind kind) {
    return id == PARAM_READOUT && kind != BASIS_CLASSIFIER ? 1
                                                           : rule_choice_count(&PARAM_RULES[id]);
}

bool param_accepts(param_id id, basis_kind kind, double value) {
    return rule_accepts(&PARAM_RULES[id], param_choice_count(id, kind), value);
}

static bool reject_name(job *work, basis_kind kind, const char *name) {
    /* Each binding takes these names only in its own spelling, whatever the caller wrote. */
    bool camel = prefers_camel_case("");
    phrase known = {""};
    suggestion meant = {.given = name};
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (param_applies(id, kind)) {
            phrase_append(&known, "%s", camel ? PARAM_RULES[id].camel_name : PARAM_RULES[id].name);
            suggestion_consider(&meant, &PARAM_RULES[id]);
        }
    return job_reject(work, "unknown parameter %s%s; a %s has %s", phrase_quoted(name, "'").text,
                      suggestion_phrase(meant, camel).text, KIND_NAMES[kind], known.text);
}

bool settings_assign(job *work, settings *set, const char *name, param_value value) {
    param_id id = 0;
    while (id < PARAM_COUNT && !rule_has_name(&PARAM_RULES[id], name))
        id++;
    /* wlearn passes the task to every estimator, and has its own name for several targets. */
    if (id == PARAM_TASK && set->kind == BASIS_REGRESSOR && value.type == VALUE_TEXT &&
        strcmp(value.text, "multioutput") == 0)
        return true;
    bool fixed_task = id == PARAM_TASK && set->kind != BASIS_TRANSFORMER;
    if (id == PARAM_COUNT || !(param_applies(id, set->kind) || fixed_task))
        return reject_name(work, set->kind, name);
    double number;
    size_t choices = param_choice_count(id, set->kind);
    bool valid = rule_read(&PARAM_RULES[id], choices, value, &number);
    if (fixed_task && number != set->values[id])
        return job_reject(work, "task must be '%s' for a %s; got %s",
                          PARAM_RULES[id].choices[setting_size(set, id)], KIND_NAMES[set->kind],
                          phrase_of_value(value).text);
    if (!valid)
        return rule_reject(work, &PARAM_RULES[id], choices, name, value);
    set->values[id] = number;
    return true;
}

static const char *choice_name(const settings *set, param_id id) {
    return PARAM_RULES[id].choices[setting_size(set, id)];
}

/* With method "auto", some method must use every value that was given. */
static bool check_method_can_be_chosen(job *work, const settings *set) {
    const char *for_kernels = setting_given(set, PARAM_GAMMA)    ? "gamma"
                              : setting_given(set, PARAM_KERNEL) ? "kernel"
                                                                 : NULL;
    const char *for_networks = setting_given(set, PARAM_SCALE)                       ? "scale"
                               : setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM)      ? "sampling"
                               : !setting_is(set, PARAM_ACTIVATION, ACTIVATION_TANH) ? "activation"
                                                                                     : NULL;
    if (for_kernels && for_networks)
        return job_reject(work,
                          "no method uses both %s (rff, nystrom) and %s (elm, rvfl); "
                          "drop one, or set method",
                          for_kernels, for_networks);
    return true;
}

bool settings_check(job *work, const settings *set) {
    if (setting_is(set, PARAM_READOUT, READOUT_LOGISTIC) && set->values[PARAM_ALPHA] == 0)
        return job_reject(work, "alpha must be above 0 with readout 'logistic'; got 0");
    if (!setting_given(set, PARAM_METHOD))
        return check_method_can_be_chosen(work, set);
    if (setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM) && !is_network(set))
        return job_reject(work, "sampling 'swim' needs method 'elm' or 'rvfl'; got '%s'",
                          choice_name(set, PARAM_METHOD));
    if (setting_given(set, PARAM_KERNEL) && !setting_is(set, PARAM_KERNEL, KERNEL_RBF) &&
        !setting_is(set, PARAM_METHOD, METHOD_NYSTROM))
        return job_reject(work, "kernel '%s' needs method 'nystrom'; got '%s'",
                          choice_name(set, PARAM_KERNEL), choice_name(set, PARAM_METHOD));
    return true;
}
