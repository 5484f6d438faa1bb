#include "api/describe.h"

#include "base/json.h"
#include "model/intervals.h"

/* Bandwidth, metric and alpha tune themselves, so a search spends its trials on the rest. Every
 * sample stays valid when a caller fixes `method` or `sampling`. */
/* clang-format off */
static const char *const MAP_SPACE = JSON(
    "method": {"type": "categorical", "values": ["auto", "elm", "rvfl"]},
    "n_components": {"type": "int_log_uniform", "low": 64, "high": 1024},
    "sampling": {"type": "categorical", "values": ["gaussian", "swim"], "condition": {"method": "elm"}},
    "activation": {"type": "categorical", "values": ["tanh", "relu"], "condition": {"method": "elm"}});
static const char *const READOUT_SPACE = JSON(
    "readout": {"type": "categorical", "values": ["auto", "logistic"]});
static const char *const PORTFOLIO = JSON(
    [{"method": "auto"}, {"method": "rff"}, {"method": "rvfl"}, {"method": "elm", "activation": "relu"}]);
/* clang-format on */

static void describe_rule(writer *out, param_id id, basis_kind kind) {
    const param_rule *rule = &PARAM_RULES[id];
    double initial = settings_default(kind).values[id];
    json_raw(out, NULL, "{");
    json_text(out, "name", rule->name);
    json_text(out, "type", PARAM_TYPE_NAMES[rule->type]);
    json_boolean(out, "auto", rule->automatic);
    json_boolean(out, "nullable", rule->nullable);
    if (rule->automatic && isnan(initial))
        json_text(out, "default", "auto");
    else
        json_setting(out, "default", rule, initial);
    json_allowed(out, rule, param_choice_count(id, kind));
    write_text(out, "}");
}

void describe_kind(writer *out, basis_kind kind) {
    write_text(out, "{\"params\":[");
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (param_applies(id, kind))
            describe_rule(out, id, kind);
    write_text(out, "],\"search_space\":{");
    json_raw(out, NULL, MAP_SPACE);
    if (kind == BASIS_CLASSIFIER)
        json_raw(out, NULL, READOUT_SPACE);
    write_text(out, "}");
    json_raw(out, "portfolio", kind == BASIS_TRANSFORMER ? "[]" : PORTFOLIO);
    write_text(out, "}");
}

void describe_model(writer *out, const basis_model *model) {
    const settings *set = &model->resolved;
    write_text(out, "{");
    json_text(out, "kind", KIND_NAMES[set->kind]);
    json_count(out, "n_features", model->map->inputs);
    json_count(out, "n_components", model->map->units);
    json_count(out, "output_cols", model->map->width);
    json_count(out, "n_outputs", model->outputs);
    json_count(out, "iterations", model->report.iterations);
    json_boolean(out, "converged", model->report.converged);
    json_boolean(out, "has_state", model_has_state(model));
    json_boolean(out, "solved", model_is_solved(model));
    json_labels(out, "classes", model->classes, model->classes ? model->outputs : 0);
    json_raw(out, "params", "{");
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (param_is_stored(id, set->kind))
            json_setting(out, PARAM_RULES[id].name, &PARAM_RULES[id], set->values[id]);
    write_text(out, "}");
    json_raw(out, "intervals", model->error_quantiles ? "\"" : "null");
    if (model->error_quantiles)
        intervals_write(out, model);
    write_text(out, "%s}", model->error_quantiles ? "\"" : "");
}
