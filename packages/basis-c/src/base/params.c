#include "base/params.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#include "base/sizes.h"

enum {
    CLASSIFIERS = 1 << BASIS_CLASSIFIER,
    TRANSFORMERS = 1 << BASIS_TRANSFORMER,
    ESTIMATORS = 1 << BASIS_REGRESSOR | CLASSIFIERS,
    ALL_KINDS = ESTIMATORS | TRANSFORMERS,
};

const char *const KIND_NAMES[3] = {"regressor", "classifier", "transformer"};

/* clang-format off */
const param_rule PARAM_RULES[PARAM_COUNT] = {
    [PARAM_METHOD] = {"method", "method", PARAM_CHOICE, ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .choices = {"elm", "rvfl", "rff", "nystrom"}},
    [PARAM_N_COMPONENTS] = {"n_components", "nComponents", PARAM_INTEGER, ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .low = 1, .high = 1 << 20,
        .range_in_words = "an integer from 1 to 1048576"},
    [PARAM_ACTIVATION] = {"activation", "activation", PARAM_CHOICE, ALL_KINDS, ACTIVATION_TANH,
        .in_payload = true, .choices = {"tanh", "relu", "sigmoid"}},
    [PARAM_SAMPLING] = {"sampling", "sampling", PARAM_CHOICE, ALL_KINDS, SAMPLING_GAUSSIAN,
        .in_payload = true, .choices = {"gaussian", "swim"}},
    [PARAM_KERNEL] = {"kernel", "kernel", PARAM_CHOICE, ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .choices = {"rbf", "matern32", "laplace"}},
    [PARAM_GAMMA] = {"gamma", "gamma", PARAM_REAL, ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .low = DBL_TRUE_MIN, .high = MAX_REAL,
        .range_in_words = "a number above 0 and below 2^53"},
    [PARAM_SCALE] = {"scale", "scale", PARAM_REAL, ALL_KINDS, NAN,
        .automatic = true, .in_payload = true, .low = DBL_TRUE_MIN, .high = MAX_REAL,
        .range_in_words = "a number above 0 and below 2^53"},
    [PARAM_SEED] = {"seed", "seed", PARAM_INTEGER, ALL_KINDS, 42,
        .in_payload = true, .low = 0, .high = UINT32_MAX,
        .range_in_words = "an integer from 0 to 4294967295"},
    [PARAM_TASK] = {"task", "task", PARAM_CHOICE, TRANSFORMERS, TASK_REGRESSION,
        .in_payload = true, .choices = {"regression", "classification"}},
    [PARAM_READOUT] = {"readout", "readout", PARAM_CHOICE, ESTIMATORS, NAN,
        .automatic = true, .in_payload = true, .choices = {"ridge", "logistic"}},
    [PARAM_ALPHA] = {"alpha", "alpha", PARAM_REAL, ESTIMATORS, NAN,
        .automatic = true, .in_payload = true, .low = 0, .high = MAX_REAL,
        .range_in_words = "a number from 0 to below 2^53"},
    [PARAM_TOL] = {"tol", "tol", PARAM_REAL, ESTIMATORS, 1e-6,
        .in_payload = true, .low = DBL_TRUE_MIN, .high = 1 - DBL_EPSILON / 2,
        .range_in_words = "a number above 0 and below 1"},
    [PARAM_MAX_ITER] = {"max_iter", "maxIter", PARAM_INTEGER, ESTIMATORS, 300,
        .in_payload = true, .low = 1, .high = 1e6,
        .range_in_words = "an integer from 1 to 1000000"},
    [PARAM_PRECISION] = {"precision", "precision", PARAM_CHOICE, ESTIMATORS, PRECISION_FLOAT64,
        .choices = {"float64", "float32"}},
    [PARAM_CLASS_WEIGHT] = {"class_weight", "classWeight", PARAM_CHOICE, CLASSIFIERS, NAN,
        .nullable = true, .choices = {"balanced"},
        .range_in_words = "'balanced' or a mapping from labels to weights"},
    [PARAM_N_JOBS] = {"n_jobs", "nJobs", PARAM_INTEGER, ALL_KINDS, NAN,
        .nullable = true, .low = -1024, .high = 1024,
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
    if (id == PARAM_READOUT && kind != BASIS_CLASSIFIER)
        return 1;
    size_t count = 0;
    while (PARAM_RULES[id].choices[count])
        count++;
    return count;
}

bool param_accepts(param_id id, basis_kind kind, double value) {
    const param_rule *rule = &PARAM_RULES[id];
    if (rule->type != PARAM_REAL && value != floor(value))
        return false;
    if (rule->type == PARAM_CHOICE)
        return value >= 0 && value < (double)param_choice_count(id, kind);
    return value >= rule->low && value <= rule->high && !(id == PARAM_N_JOBS && value == 0);
}

typedef struct phrase {
    char text[256];
} phrase;

static void append(phrase *list, const char *format, const char *item) {
    size_t used = strlen(list->text);
    if (used)
        used += (size_t)snprintf(list->text + used, sizeof list->text - used, ", ");
    snprintf(list->text + used, sizeof list->text - used, format, item);
}

/* The caller's text, cut between characters if it is long. */
static phrase quoted(const char *text, const char *quote) {
    size_t length = strlen(text), shown = min_size(length, 60);
    while (shown > 0 && (text[shown] & 0xC0) == 0x80)
        shown--;
    phrase result;
    snprintf(result.text, sizeof result.text, "%s%.*s%s%s", quote, (int)shown, text,
             shown < length ? "..." : "", quote);
    return result;
}

static phrase describe_value(param_value value) {
    if (value.text)
        return quoted(value.text, value.type == VALUE_TEXT ? "'" : "");
    phrase result = {"no value"};
    bool looks_whole = fabs(value.number) < 1e15 && value.number == floor(value.number);
    if (value.type != VALUE_NULL)
        snprintf(result.text, sizeof result.text,
                 value.type == VALUE_REAL && looks_whole ? "%.1f" : "%.15g",
                 isnan(value.number) ? NAN : value.number);
    return result;
}

static bool reject_value(job *work, param_id id, basis_kind kind, const char *name,
                         param_value value) {
    const param_rule *rule = &PARAM_RULES[id];
    phrase allowed = {""};
    if (rule->range_in_words)
        append(&allowed, "%s", rule->range_in_words);
    else
        for (size_t i = 0; i < param_choice_count(id, kind); i++)
            append(&allowed, "'%s'", rule->choices[i]);
    return job_reject(work, "%s must be %s%s%s; got %s", name,
                      rule->range_in_words ? "" : "one of ", allowed.text,
                      rule->automatic  ? ", or 'auto'"
                      : rule->nullable ? ", or unset"
                                       : "",
                      describe_value(value).text);
}

static bool reject_name(job *work, basis_kind kind, const char *name) {
#ifdef __wasm__
    bool camel = !strchr(name, '_');
#else
    bool camel = strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") && !strchr(name, '_');
#endif
    phrase known = {""};
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (param_applies(id, kind))
            append(&known, "%s", camel ? PARAM_RULES[id].camel_name : PARAM_RULES[id].name);
    return job_reject(work, "unknown parameter %s; a %s has %s", quoted(name, "'").text,
                      KIND_NAMES[kind], known.text);
}

static bool to_number(param_id id, basis_kind kind, param_value value, double *number) {
    const param_rule *rule = &PARAM_RULES[id];
    *number = NAN;
    switch (value.type) {
    case VALUE_TEXT:
        for (size_t i = 0; i < param_choice_count(id, kind); i++)
            if (rule->choices[i] && strcmp(value.text, rule->choices[i]) == 0)
                *number = (double)i;
        return !isnan(*number) || (rule->automatic && strcmp(value.text, "auto") == 0);
    case VALUE_INTEGER:
    case VALUE_REAL:
        *number = value.number + 0.0; /* never -0 */
        return (rule->type == PARAM_REAL ||
                (rule->type == PARAM_INTEGER && value.type == VALUE_INTEGER)) &&
               param_accepts(id, kind, value.number);
    default:
        return value.type == VALUE_NULL && rule->nullable;
    }
}

bool settings_assign(job *work, settings *set, const char *name, param_value value) {
    param_id id = 0;
    while (id < PARAM_COUNT && strcmp(name, PARAM_RULES[id].name) != 0 &&
           strcmp(name, PARAM_RULES[id].camel_name) != 0)
        id++;
    /* wlearn passes the task to every estimator, and has its own name for several targets. */
    if (id == PARAM_TASK && set->kind == BASIS_REGRESSOR && value.type == VALUE_TEXT &&
        strcmp(value.text, "multioutput") == 0)
        return true;
    bool fixed_task = id == PARAM_TASK && set->kind != BASIS_TRANSFORMER;
    if (id == PARAM_COUNT || !(param_applies(id, set->kind) || fixed_task))
        return reject_name(work, set->kind, name);
    double number;
    bool valid = to_number(id, set->kind, value, &number);
    if (fixed_task && number != set->values[id])
        return job_reject(work, "task must be '%s' for a %s; got %s",
                          PARAM_RULES[id].choices[setting_size(set, id)], KIND_NAMES[set->kind],
                          describe_value(value).text);
    if (!valid)
        return reject_value(work, id, set->kind, name, value);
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
    if (setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM) && set->values[PARAM_METHOD] > METHOD_RVFL)
        return job_reject(work, "sampling 'swim' needs method 'elm' or 'rvfl'; got '%s'",
                          choice_name(set, PARAM_METHOD));
    if (set->values[PARAM_KERNEL] > KERNEL_RBF && !setting_is(set, PARAM_METHOD, METHOD_NYSTROM))
        return job_reject(work, "kernel '%s' needs method 'nystrom'; got '%s'",
                          choice_name(set, PARAM_KERNEL), choice_name(set, PARAM_METHOD));
    return true;
}
