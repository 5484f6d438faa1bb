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

static basis_document *read_columns(job *work, const entry *list, const char *role) {
    FOR_EACH_ENTRY(item, list) {
        require_column(work, item, role);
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

/* Where a parameter is kept whose value is no number; NULL for the others. */
static basis_document **place_of(parameters *params, param_id id) {
    return id == PARAM_CLASS_WEIGHT   ? &params->class_weights
           : id == PARAM_CATEGORICAL  ? &params->categorical
           : id == PARAM_MONOTONIC    ? &params->monotonic
           : id == PARAM_TEXT_COLUMNS ? &params->text
           : id == PARAM_TIME         ? &params->time
           : id == PARAM_EXPOSURE     ? &params->exposure
                                      : NULL;
}

const entry *parameter_document(const parameters *params, param_id id) {
    basis_document **place = place_of((parameters *)params, id);
    return place ? document_value(*place) : NULL;
}

/* Whether the value has the shape of what the parameter keeps in a document. */
static bool is_document(job *work, param_id id, const entry *value) {
    if (id == PARAM_CLASS_WEIGHT || id == PARAM_MONOTONIC)
        return is_pair_list(work, value);
    if (PARAM_RULES[id].type == PARAM_LIST)
        return entry_is(value, BASIS_LIST);
    if (entry_is(value, BASIS_TEXT))
        return !PARAM_RULES[id].automatic || strcmp(value->text, "auto") != 0;
    return entry_is(value, BASIS_INTEGER) ||
           (id == PARAM_TIME && entry_is(value, BASIS_BOOLEAN) && value->number == 0);
}

static basis_document *read_document_of(job *work, param_id id, const entry *value) {
    if (PARAM_RULES[id].type == PARAM_TEXT) {
        if (value->type != BASIS_BOOLEAN)
            require_column(work, value, id == PARAM_TIME ? "time" : "exposure");
        return document_of(work, value);
    }
    return id == PARAM_CLASS_WEIGHT ? read_class_weights(work, value)
           : id == PARAM_MONOTONIC
               ? read_monotonic(work, value)
               : read_columns(work, value,
                              id == PARAM_CATEGORICAL ? "item of categorical" : "item of text");
}

void parameters_assign(job *work, parameters *params, const char *name, const entry *value) {
    param_id id = 0;
    while (id < PARAM_COUNT && !rule_has_name(&PARAM_RULES[id], name))
        id++;
    basis_document **place =
        id < PARAM_COUNT && param_applies(id, params->given.kind) ? place_of(params, id) : NULL;
    bool kept = place && is_document(work, id, value);
    if (kept)
        params->given.values[id] = NAN;
    if (!(kept || settings_assign(work, &params->given, name, entry_as_param(value))) || !place)
        return;
    document_free(*place);
    *place = kept ? read_document_of(work, id, value) : NULL;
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
    parameters copy = {.given = params->given};
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (place_of(&copy, id))
            *place_of(&copy, id) = document_of(work, parameter_document(params, id));
    return copy;
}

void parameters_free(parameters *params) {
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (place_of(params, id))
            document_free(*place_of(params, id));
}

void document_add_parameters(job *work, basis_document *document, const char *key,
                             const parameters *params, bool with_defaults) {
    settings defaults = settings_default(params->given.kind);
    document_open(work, document, key, BASIS_OBJECT);
    for (param_id id = 0; id < PARAM_COUNT; id++) {
        const param_rule *rule = &PARAM_RULES[id];
        double value = params->given.values[id], usual = defaults.values[id];
        bool changed = isnan(value) ? !isnan(usual) : value != usual;
        if (parameter_document(params, id))
            document_add_copy(work, document, rule->name, parameter_document(params, id));
        else if (param_applies(id, defaults.kind) && id != PARAM_N_JOBS &&
                 (with_defaults || changed))
            document_add_setting(work, document, rule->name, rule, value);
    }
    document_close(work, document);
}
