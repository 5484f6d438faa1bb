#include "params/parameters.h"

#include <string.h>

#include "base/memory.h"

bool is_pair_list(job *work, const entry *list) {
    scalar *labels =
        entry_is(list, BASIS_LIST) ? scratch_new(work, list->children, 1, sizeof *labels) : NULL;
    size_t count = 0;
    if (!labels)
        return false;
    FOR_EACH_ENTRY(pair, list) {
        if (pair->type != BASIS_LIST || pair->children != 2 ||
            !scalar_of_entry(work, pair + 1, &labels[count++]))
            return false;
    }
    return scalars_are_distinct(work, labels, count);
}

static basis_document *read_class_weights(job *work, const entry *list) {
    basis_document *pairs = document_new(work);
    document_open(work, pairs, NULL, BASIS_LIST);
    FOR_EACH_ENTRY(pair, list) {
        scalar label;
        double weight = entry_number(pair_value(pair));
        if (!(weight >= 0 && weight <= MAX_REAL))
            job_reject(work, "each %s must be a number from 0 to below 2^53; got %s",
                       CALLERS_NAME("class_weight", "classWeight"),
                       phrase_of_value(entry_as_param(pair_value(pair))).text);
        scalar_of_entry(work, pair + 1, &label);
        document_open(work, pairs, NULL, BASIS_LIST);
        document_add_scalar(work, pairs, label);
        document_add(work, pairs, NULL, BASIS_REAL, NULL, weight + 0.0);
        document_close(work, pairs);
    }
    document_close(work, pairs);
    return pairs;
}

static void require_column(job *work, const entry *item, const char *role) {
    bool position = item->type == BASIS_INTEGER && item->number >= 0 && item->number <= MAX_REAL &&
                    item->number == floor(item->number);
    if (!position && item->type != BASIS_TEXT)
        job_reject(work, "each %s must be a column's name, or its position from 0; got %s", role,
                   phrase_of_value(entry_as_param(item)).text);
}

static basis_document *read_categorical(job *work, const entry *list) {
    FOR_EACH_ENTRY(item, list) {
        require_column(work, item, "item of categorical");
    }
    return document_of(work, list);
}

static basis_document *read_monotonic(job *work, const entry *list) {
    basis_document *pairs = document_new(work);
    document_open(work, pairs, NULL, BASIS_LIST);
    FOR_EACH_ENTRY(pair, list) {
        double direction = entry_number(pair_value(pair));
        require_column(work, pair + 1, "key of monotonic");
        if (fabs(direction) != 1)
            job_reject(work, "each value of monotonic must be 1 (rising) or -1 (falling); got %s",
                       phrase_of_value(entry_as_param(pair_value(pair))).text);
        document_open(work, pairs, NULL, BASIS_LIST);
        document_add_copy(work, pairs, NULL, pair + 1);
        document_add(work, pairs, NULL, BASIS_INTEGER, NULL, direction);
        document_close(work, pairs);
    }
    document_close(work, pairs);
    return pairs;
}

static const basis_document *list_of(const parameters *params, param_id id) {
    return id == PARAM_CLASS_WEIGHT  ? params->class_weights
           : id == PARAM_CATEGORICAL ? params->categorical
           : id == PARAM_MONOTONIC   ? params->monotonic
                                     : NULL;
}

void parameters_assign(job *work, parameters *params, const char *name, const entry *value) {
    bool weights = rule_has_name(&PARAM_RULES[PARAM_CLASS_WEIGHT], name);
    bool categorical = rule_has_name(&PARAM_RULES[PARAM_CATEGORICAL], name);
    bool monotonic = rule_has_name(&PARAM_RULES[PARAM_MONOTONIC], name);
    bool listed = weights || monotonic ? is_pair_list(work, value)
                                       : categorical && entry_is(value, BASIS_LIST);
    if (!settings_assign(work, &params->given, name, entry_as_param(listed ? NULL : value)) ||
        !(weights || categorical || monotonic))
        return;
    basis_document **list = weights     ? &params->class_weights
                            : monotonic ? &params->monotonic
                                        : &params->categorical;
    document_free(*list);
    *list = !listed     ? NULL
            : weights   ? read_class_weights(work, value)
            : monotonic ? read_monotonic(work, value)
                        : read_categorical(work, value);
}

parameters parameters_read(job *work, basis_kind kind, const entry *object) {
    parameters params = {.given = settings_default(kind)};
    if ((unsigned)kind > BASIS_TRANSFORMER)
        job_reject(work, "%d is not a kind of model", (int)kind);
    if (object)
        FOR_EACH_ENTRY(member, object) {
            if (job_ok(work))
                parameters_assign(work, &params, member->key, member);
        }
    if (job_ok(work))
        settings_check(work, &params.given);
    return params;
}

parameters parameters_copy(job *work, const parameters *params) {
    return (parameters){params->given, document_of(work, document_value(params->class_weights)),
                        document_of(work, document_value(params->categorical)),
                        document_of(work, document_value(params->monotonic))};
}

void parameters_free(parameters *params) {
    document_free(params->class_weights);
    document_free(params->categorical);
    document_free(params->monotonic);
}

void document_add_parameters(job *work, basis_document *document, const char *key,
                             const parameters *params, bool with_defaults) {
    settings defaults = settings_default(params->given.kind);
    document_open(work, document, key, BASIS_OBJECT);
    for (param_id id = 0; id < PARAM_COUNT; id++) {
        const param_rule *rule = &PARAM_RULES[id];
        double value = params->given.values[id], usual = defaults.values[id];
        bool changed = isnan(value) ? !isnan(usual) : value != usual;
        if (list_of(params, id))
            document_add_copy(work, document, rule->name, document_value(list_of(params, id)));
        else if (param_applies(id, defaults.kind) && id != PARAM_N_JOBS &&
                 (with_defaults || changed))
            document_add_setting(work, document, rule->name, rule, value);
    }
    document_close(work, document);
}
