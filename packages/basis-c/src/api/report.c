#include "api/report.h"

#include "api/describe.h"
#include "api/notes.h"
#include "base/json.h"
#include "members/forecast_member.h"

/* One number, or a list for several outputs. */
static void add_errors(writer *out, const char *key, const double *errors, size_t count) {
    if (!errors || count == 1) {
        json_real(out, key, errors ? *errors : NAN);
        return;
    }
    json_raw(out, key, "[");
    for (size_t r = 0; r < count; r++)
        json_real(out, NULL, errors[r]);
    write_text(out, "]");
}

static void add_model(writer *out, const char *name, tried_model tried) {
    json_raw(out, NULL, "{");
    json_text(out, "name", name);
    json_real(out, "weight", tried.weight);
    json_real(out, "error", tried.error);
    json_count(out, "output", tried.first_output);
    json_boolean(out, "forecasts", tried.side == SIDE_BEYOND);
    write_text(out, "}");
}

static void add_models(writer *out, const basis_model *model) {
    const fit_report *report = &model->report;
    json_raw(out, "members", "[");
    if (!model_is_ensemble(model))
        add_model(out,
                  PARAM_RULES[PARAM_METHOD].choices[setting_size(&model->resolved, PARAM_METHOD)],
                  (tried_model){.weight = 1, .error = NAN});
    for (size_t k = 0; k < report->model_count; k++)
        add_model(out, report->models[k].name, report->models[k]);
    /* A file without a report knows each role's share of the scores. */
    for (member_role role = 0; role < MEMBER_ROLES && !report->baselines; role++)
        if (model->training.shares[role] > 0)
            add_model(out, ROLE_NAMES[role],
                      (tried_model){.weight = model->training.shares[role], .error = NAN});
    write_text(out, "]");
}

/* The scale that the scores of all outputs share, as JSON. */
static const char *link_of_scores(const basis_model *model) {
    if (model->classes)
        return model_scores(model) == 1 ? "\"logit\"" : "\"softmax\"";
    size_t logs = 0;
    for (size_t r = 0; r < model->outputs; r++)
        logs += response_link(&model->after, r) == LINK_LOG;
    return logs == 0 ? "\"identity\"" : logs == model->outputs ? "\"log\"" : "null";
}

/* The column beyond whose last value the model forecasts, and those that tell its series apart. */
static void add_time(writer *out, const basis_model *model) {
    const member *part = model->sum.members, *end = part + model->sum.count;
    while (part < end && part->valid.side != SIDE_BEYOND)
        part++;
    if (part == end)
        json_raw(out, "time", "null");
    else
        describe_column_name(out, "time", model->schema, part->valid.column);
    const forecast_state *state = part < end && part->kind == &FORECAST_MEMBER ? part->state : NULL;
    json_raw(out, "series", "[");
    for (size_t k = 0; state && k < state->key_count; k++)
        describe_column_name(out, NULL, model->schema, state->key_columns[k]);
    write_text(out, "]");
}

void describe_report(writer *out, const basis_model *model) {
    const schema *table = model->schema;
    write_text(out, "{");
    json_text(out, "metric", model->classes ? "log_loss" : "rmse");
    add_errors(out, "score", model->training.held_out_errors, model_error_width(model));
    add_errors(out, "baseline", model->report.baselines, model_error_width(model));
    json_raw(out, "link", link_of_scores(model));
    json_raw(out, "columns", "[");
    for (size_t c = 0; c < table->columns; c++) {
        json_raw(out, NULL, "{");
        describe_column_name(out, "name", table, c);
        describe_column(out, &table->column[c]);
        write_text(out, "}");
    }
    write_text(out, "]");
    if (model->report.tweedie_power > 0)
        json_real(out, CALLERS_NAME("tweedie_power", "tweediePower"), model->report.tweedie_power);
    add_time(out, model);
    add_models(out, model);
    json_raw(out, "notes", "[");
    /* A caller who names a method has asked for one map, and needs no note. */
    if (!model_is_ensemble(model) && !setting_given(&model->given.given, PARAM_METHOD))
        describe_note(out, table, (note){NOTE_ONE_MAP, 0, 1});
    for (size_t k = 0; k < model->report.note_count; k++)
        describe_note(out, table, model->report.notes[k]);
    write_text(out, "]}");
}
