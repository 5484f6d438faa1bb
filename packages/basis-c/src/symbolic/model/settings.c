#include "symbolic/model/settings.h"

#include <string.h>

#include "base/sizes.h"
#include "symbolic/model/completion.h"
#include "symbolic/model/legacy_params.h"
#include "symbolic/model/operators.h"
#include "symbolic/model/units.h"

const entry *sym_given(const entry *params, sym_param id) {
    const param_rule *rule = sym_any_rule(id);
    const entry *camel = entry_member(params, rule->camel_name);
    return camel ? camel : entry_member(params, rule->name);
}

size_t sym_read_labels(const entry *list, double *labels) {
    if (!entry_is(list, BASIS_LIST) || list->children < 2 || list->children > SYM_MAX_CLASSES)
        return 0;
    size_t count = 0;
    FOR_EACH_ENTRY(item, list) {
        double label = entry_number(item) + 0.0; /* never -0 */
        for (size_t c = 0; c < count; c++)
            if (labels[c] == label)
                return 0;
        if (!isfinite(label))
            return 0;
        labels[count++] = label;
    }
    return count;
}

static bool reject(job *work, const param_rule *rule, const char *name, const entry *value) {
    return rule_reject(work, rule, rule_choice_count(rule), name, entry_as_param(value));
}

static bool read_scalar(job *work, const param_rule *rule, const entry *given, double *number) {
    if (rule->type == PARAM_BOOLEAN && given->type == BASIS_BOOLEAN) {
        *number = given->number != 0;
        return true;
    }
    return rule_read(rule, rule_choice_count(rule), entry_as_param(given), number) ||
           reject(work, rule, given->key, given);
}

/* −1 if it is not given. */
static int read_selector(job *work, const entry *params, sym_param id) {
    const entry *given = sym_given(params, id);
    double choice = NAN;
    return given && read_scalar(work, sym_any_rule(id), given, &choice) ? (int)choice : -1;
}

static bool reject_for_strategy(job *work, const char *name, sym_strategy strategy) {
    return job_reject(work, "%s has no meaning with strategy '%s'; drop it, or use strategy '%s'",
                      name, STRATEGY_NAMES[strategy], STRATEGY_NAMES[!strategy]);
}

bool sym_select(job *work, basis_kind kind, const entry *params, sym_selection *selected) {
    int strategy = read_selector(work, params, SYM_STRATEGY);
    int backend = read_selector(work, params, SYM_BACKEND);
    int engine = read_selector(work, params, SYM_ENGINE);
    if (!legacy_select(work, params, engine, strategy, backend, selected))
        return false;
    if (strategy >= 0)
        selected->strategy = (sym_strategy)strategy;
    if (backend >= 0)
        selected->backend = (sym_backend)backend;
    if (selected->strategy == STRATEGY_FAMILY)
        return kind == BASIS_TRANSFORMER
                   ? job_reject(work, "a transformer needs strategy 'tree'; got 'family'")
                   : job_ok(work);
    if (selected->backend == BACKEND_POLYGRAD)
        return job_reject(work, "backend 'polygrad' needs strategy 'family'; got 'tree'");
    static const sym_param FAMILY_MARKS[] = {SYM_SCALE_AWARE, SYM_POLISH_METHOD, SYM_LOSS_SCALE};
    for (size_t i = 0; i < COUNT_OF(FAMILY_MARKS); i++)
        if (sym_given(params, FAMILY_MARKS[i]))
            return reject_for_strategy(work, sym_given(params, FAMILY_MARKS[i])->key,
                                       STRATEGY_TREE);
    return job_ok(work);
}

static bool reject_name(job *work, const sym_settings *set, const char *name, sym_param id) {
    sym_strategy strategy = set->selected.strategy;
    if (id != SYM_PARAM_COUNT)
        return sym_rule(id, !strategy, set->kind)
                   ? reject_for_strategy(work, name, strategy)
                   : job_reject(work, "%s has no meaning for a %s; drop it", name,
                                KIND_NAMES[set->kind]);
    if (!legacy_check_name(work, name))
        return false;
    /* The full list would not fit in a message. */
    suggestion meant = {.given = name};
    for (id = 0; id < SYM_PARAM_COUNT; id++) {
        const param_rule *rule = sym_rule(id, strategy, set->kind);
        if (rule)
            suggestion_consider(&meant, rule);
    }
    return job_reject(work, "unknown parameter %s%s for a %s with strategy '%s'",
                      phrase_quoted(name, "'").text,
                      suggestion_phrase(meant, prefers_camel_case(name)).text,
                      KIND_NAMES[set->kind], STRATEGY_NAMES[strategy]);
}

/* wlearn passes the task to every estimator. A transformer regresses on y. */
static bool check_task(job *work, basis_kind kind, const entry *given) {
    const char *own = kind == BASIS_CLASSIFIER ? "classification" : "regression";
    return entry_is_text(given, own) ||
           (kind == BASIS_TRANSFORMER && entry_is_text(given, "transformer")) ||
           job_reject(work, "task must be '%s' for a %s; got %s", own, KIND_NAMES[kind],
                      phrase_of_value(entry_as_param(given)).text);
}

static bool read_operators(job *work, const param_rule *rule, sym_strategy strategy,
                           const entry *given, double *mask) {
    double preset = SYM_SET_FULL;
    if (entry_is(given, BASIS_LIST) && given->children > 0)
        *mask = operators_of_list(work, strategy, given);
    else if (!given || read_scalar(work, rule, given, &preset))
        *mask = operators_of_preset(strategy, (size_t)preset);
    return job_ok(work);
}

static bool check_class_weights(job *work, const param_rule *rule, const entry *given) {
    FOR_EACH_ENTRY(pair, given) {
        if (pair->type != BASIS_LIST || pair->children != 2 || isnan(entry_number(pair + 1)))
            return reject(work, rule, given->key, given);
        double weight = entry_number(pair + 2);
        if (!(weight >= 0 && weight <= MAX_REAL))
            return job_reject(work,
                              "each class weight must be a number from 0 to below 2^53; got %s",
                              phrase_of_value(entry_as_param(pair + 2)).text);
    }
    return true;
}

static bool same_value(const entry *a, const entry *b) {
    for (size_t i = 0; i < a->span; i++)
        if (a[i].span != b[i].span || !(a[i].text ? entry_is_text(&b[i], a[i].text)
                                                  : !b[i].text && a[i].number == b[i].number))
            return false;
    return true;
}

static bool read_member(job *work, const entry *params, const entry *given, sym_settings *set) {
    sym_param id = sym_param_named(given->key);
    const param_rule *rule = sym_rule(id, set->selected.strategy, set->kind);
    if (given->type == BASIS_NULL)
        return true;
    if (strcmp(given->key, "task") == 0)
        return check_task(work, set->kind, given);
    if (!rule)
        return reject_name(work, set, given->key, id);
    if (given != sym_given(params, id) && !same_value(given, sym_given(params, id)))
        return job_reject(work, "%s and %s are one parameter, but have conflicting values",
                          rule->name, rule->camel_name);
    if (id == SYM_TEMPLATE)
        return given->type == BASIS_TEXT || reject(work, rule, given->key, given);
    if (id == SYM_UNITS)
        return units_have_their_form(given) || reject(work, rule, given->key, given);
    double labels[SYM_MAX_CLASSES];
    if (id == SYM_CLASSES)
        return sym_read_labels(given, labels) || reject(work, rule, given->key, given);
    if (id == SYM_CLASS_WEIGHT && given->type == BASIS_LIST)
        return check_class_weights(work, rule, given);
    if (id == SYM_OPERATORS ||
        (id == SYM_OPERATOR_SET && set->selected.strategy == STRATEGY_FAMILY))
        return read_operators(work, rule, set->selected.strategy, given, &set->values[id]);
    return read_scalar(work, rule, given, &set->values[id]);
}

static void set_defaults(sym_settings *set) {
    for (sym_param id = 0; id < SYM_PARAM_COUNT; id++) {
        const param_rule *rule = sym_rule(id, set->selected.strategy, set->kind);
        set->values[id] = rule ? rule->initial : NAN;
    }
    /* SYM1 records it for a classifier too. */
    set->values[SYM_HUBER_DELTA] = sym_any_rule(SYM_HUBER_DELTA)->initial;
}

bool sym_settings_recall(job *work, basis_kind kind, sym_selection selected, const entry *params,
                         sym_settings *set) {
    static const sym_param NEEDED[] = {SYM_SEED, SYM_VALIDATION_FRACTION, SYM_CLASS_WEIGHT,
                                       SYM_LOSS, SYM_HUBER_DELTA};
    *set = (sym_settings){.kind = kind, .selected = selected};
    set_defaults(set);
    bool logistic = kind == BASIS_CLASSIFIER && selected.strategy == STRATEGY_TREE;
    for (size_t i = 0; i < COUNT_OF(NEEDED) && job_ok(work); i++) {
        const entry *given = sym_given(params, NEEDED[i]);
        if (given && sym_rule(NEEDED[i], selected.strategy, kind) &&
            !(logistic && NEEDED[i] == SYM_LOSS))
            read_member(work, params, given, set);
    }
    resolve_loss(set);
    return job_ok(work);
}

bool sym_settings_read(job *work, basis_kind kind, const entry *params, sym_settings *set) {
    *set = (sym_settings){.kind = kind};
    if (!params || !sym_select(work, kind, params, &set->selected))
        return false;
    set_defaults(set);
    FOR_EACH_ENTRY(given, params) {
        if (!read_member(work, params, given, set))
            return false;
    }
    if (set->selected.strategy == STRATEGY_FAMILY && !sym_given(params, SYM_OPERATOR_SET))
        read_operators(work, NULL, STRATEGY_FAMILY, NULL, &set->values[SYM_OPERATOR_SET]);
    legacy_resolve_aliases(set);
    complete_settings(work, params, set);
    return job_ok(work);
}

void json_selection(writer *out, sym_selection selected) {
    json_text(out, "strategy", STRATEGY_NAMES[selected.strategy]);
    json_text(out, "backend", BACKEND_NAMES[selected.backend]);
}
