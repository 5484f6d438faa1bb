#include "api/describe.h"

#include "api/search_space.h"
#include "files/payload.h"
#include "model/intervals.h"

static const char *boolean(bool value) {
    return value ? "true" : "false";
}

/* Writes the comma that an item needs unless it is the first in its brackets. */
static void next_item(writer *out) {
    if (job_ok(out->work) && out->bytes[out->size - 1] != '[' && out->bytes[out->size - 1] != '{')
        write_text(out, ",");
}

static void write_value(writer *out, param_id id, double value) {
    const param_rule *rule = &PARAM_RULES[id];
    if (isnan(value))
        write_text(out, "%s", rule->automatic ? "\"auto\"" : "null");
    else if (rule->type == PARAM_CHOICE)
        write_text(out, "\"%s\"", rule->choices[(size_t)value]);
    else if (rule->type == PARAM_INTEGER)
        write_text(out, "%.0f", value);
    else
        write_real(out, value);
}

static void describe_rule(writer *out, param_id id, basis_kind kind) {
    static const char *const TYPE_NAMES[] = {"choice", "integer", "real"};
    const param_rule *rule = &PARAM_RULES[id];
    next_item(out);
    write_text(out,
               "{\"name\":\"%s\",\"type\":\"%s\",\"auto\":%s,\"nullable\":%s,"
               "\"default\":",
               rule->name, TYPE_NAMES[rule->type], boolean(rule->automatic),
               boolean(rule->nullable));
    write_value(out, id, settings_default(kind).values[id]);
    if (rule->type == PARAM_CHOICE) {
        write_text(out, ",\"choices\":[");
        for (size_t i = 0; i < param_choice_count(id, kind); i++) {
            next_item(out);
            write_value(out, id, (double)i);
        }
        write_text(out, "]}");
    } else {
        write_text(out, ",\"low\":");
        write_value(out, id, rule->low);
        write_text(out, ",\"high\":");
        write_value(out, id, rule->high);
        write_text(out, "}");
    }
}

void describe_kind(writer *out, basis_kind kind) {
    write_text(out, "{\"params\":[");
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (param_applies(id, kind))
            describe_rule(out, id, kind);
    write_text(out, "],\"search_space\":");
    write_search_space(out, kind);
    write_text(out, ",\"portfolio\":");
    write_portfolio(out, kind);
    write_text(out, "}");
}

/* `omitted` has a bit for each parameter to leave out. */
static void write_params(writer *out, const settings *set, bool camel_case, unsigned omitted) {
    write_text(out, "\"params\":{");
    for (param_id id = 0; id < PARAM_COUNT; id++) {
        const param_rule *rule = &PARAM_RULES[id];
        if (!rule->in_payload || !param_applies(id, set->kind) || omitted >> id & 1)
            continue;
        next_item(out);
        write_text(out, "\"%s\":", camel_case ? rule->camel_name : rule->name);
        write_value(out, id, set->values[id]);
    }
    write_text(out, "}");
}

static void write_classes(writer *out, const basis_model *model) {
    write_text(out, "\"classes\":[");
    for (size_t c = 0; model->classes && c < model->outputs; c++)
        write_text(out, "%s%d", c ? "," : "", (int)model->classes[c]);
    write_text(out, "]");
}

void describe_model(writer *out, const basis_model *model) {
    const feature_map *map = model->map;
    write_text(out,
               "{\"kind\":\"%s\",\"n_features\":%zu,\"n_components\":%zu,"
               "\"output_cols\":%zu,"
               "\"n_outputs\":%zu,\"iterations\":%zu,\"converged\":%s,\"has_"
               "state\":%s,\"solved\":%s,",
               KIND_NAMES[model->resolved.kind], map->inputs, map->units, map->width,
               model->outputs, model->report.iterations, boolean(model->report.converged),
               boolean(model_has_state(model)), boolean(model_is_solved(model)));
    write_classes(out, model);
    write_text(out, ",");
    write_params(out, &model->resolved, false, 0);
    write_text(out, ",\"intervals\":%s", model->error_quantiles ? "\"" : "null");
    if (model->error_quantiles)
        intervals_write(out, model);
    write_text(out, "%s}", model->error_quantiles ? "\"" : "");
}

void describe_manifest(writer *out, const basis_model *model, bool with_state) {
    const settings *set = &model->resolved;
    bool transformer = set->kind == BASIS_TRANSFORMER;
    bool sectioned = payload_is_sectioned(model, with_state);
    int version = transformer                                      ? 1 + sectioned
                  : sectioned                                      ? 3
                  : setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM) ? 2
                                                                   : 1;
    write_text(out,
               "{\"typeId\":\"wlearn.basis.%s@%d\",\"seed\":%.0f,"
               "\"artifact\":{\"id\":\"%s\",\"mediaType\":\"application/"
               "vnd.wlearn.basis%s\"},",
               KIND_NAMES[set->kind], version, set->values[PARAM_SEED],
               transformer ? "map" : "model", transformer ? "-map" : "");
    write_params(out, set, true,
                 (sectioned ? 0 : 1u << PARAM_KERNEL) |
                     (version == 1 && !transformer ? 1u << PARAM_SAMPLING : 0));
    write_text(out, ",\"metadata\":{\"nComponents\":%zu,\"nFeatures\":%zu,", model->map->units,
               model->map->inputs);
    if (transformer)
        write_text(out, "\"outputCols\":%zu", model->map->width);
    else
        write_classes(out, model);
    if (version == 3)
        write_text(out, ",\"nOutputs\":%zu", model->outputs);
    write_text(out, "}}");
}
