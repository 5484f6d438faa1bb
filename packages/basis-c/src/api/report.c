#include "api/report.h"

#include <stdio.h>

#include "api/describe.h"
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

/* The column counts from 1, and 0 is none. */
static void add_any_note(writer *out, const schema *table, const char *kind, size_t column,
                         size_t count, const char *message) {
    json_raw(out, NULL, "{");
    json_text(out, "kind", kind);
    if (column)
        describe_column_name(out, "column", table, column - 1);
    else
        json_raw(out, "column", "null");
    json_count(out, "count", count);
    json_text(out, "message", message);
    write_text(out, "}");
}

static void add_note(writer *out, const schema *table, note of) {
    static const struct {
        const char *kind, *message;
    } WORDS[NOTE_KINDS] = {
        [NOTE_ONE_MAP] =
            {"one_map",
             "This is one sampled map and not the default model, which is usually more accurate. "
             "Giving any of method, kernel, gamma, scale, alpha, readout, activation or sampling "
             "selects one map, and so do more than 256 outputs or classes."},
        [NOTE_STRAY_TARGETS] =
            {"stray_targets", "Some rows were left out, because their y lies far beyond all others "
                              "and their inputs do not explain it. Give a loss to fit them too."},
        [NOTE_ROW_ID] = {"row_id", "This column was left out. It numbers the rows of a sorted "
                                   "table, and says little that the sorted column does not."},
        [NOTE_LEAK] = {"leak", "This column alone predicts y almost perfectly. If it is y in "
                               "another form, or is known only after y, drop it and fit again."},
        [NOTE_NO_SKILL] = {"no_skill",
                           "On held-out rows, the model is not clearly better than a constant. The "
                           "columns may say nothing about y, or the rows may be too few."},
        [NOTE_RARE_CLASSES] = {"rare_classes",
                               "Some classes have fewer than 10 rows, which is too few to learn "
                               "them. Merge them with others, or add rows."},
        [NOTE_TOTALS_ROW] = {"totals_row",
                             "One row was left out, because it holds the totals of the others."},
        [NOTE_EMPTY_COLUMN] = {"ignored", "This column was ignored, because it is empty."},
        [NOTE_CONSTANT_COLUMN] = {"ignored",
                                  "This column was ignored, because it is the same in every row."},
        [NOTE_UNIQUE_COLUMN] = {"ignored", "This column was ignored, because no two different rows "
                                           "share a value, as with names or ids."},
        [NOTE_IDLE_COLUMNS] = {"ignored",
                               "Many columns were ignored, because each is empty, is the same in "
                               "every row, or has no value that two rows share."},
    };
    add_any_note(out, table, WORDS[of.kind].kind, of.column, of.count, WORDS[of.kind].message);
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
        add_note(out, table, (note){NOTE_ONE_MAP, 0, 1});
    for (size_t k = 0; k < model->report.note_count; k++)
        add_note(out, table, model->report.notes[k]);
    write_text(out, "]}");
}

static void add_change(writer *out, const schema *table, size_t rows, change of) {
    static const struct {
        const char *kind, *what, *advice;
    } WORDS[CHANGE_KINDS] = {
        [CHANGE_GAPS] = {"gaps", "is missing in", "Predictions for such rows are less accurate."},
        [CHANGE_NEW_LEVELS] = {"new_levels", "has a level that the model does not know in",
                               "See whether its codes or their spelling have changed."},
        [CHANGE_RANGE] = {"out_of_range", "lies outside its training range in",
                          "See whether its unit has changed, or a number stands for a gap."},
        [CHANGE_DATES] = {"far_dates", "lies far outside the training period in",
                          "Fit the model again on rows from nearer that time."},
        [CHANGE_SHIFT] = {"shift", "has shifted since training, by a change in about",
                          "The held-out score may not hold for these rows."},
    };
    char usual[64] = "", message[JOB_MESSAGE_SIZE];
    if (of.usual == 0 && of.kind == CHANGE_GAPS)
        snprintf(usual, sizeof usual, ", against none in training");
    else if (of.usual < 0.01)
        snprintf(usual, sizeof usual, ", against under 1%% in training");
    else if (!isnan(of.usual))
        snprintf(usual, sizeof usual, ", against %.0f%% in training", 100 * of.usual);
    snprintf(message, sizeof message, "This column %s %zu of %zu row%s%s. %s", WORDS[of.kind].what,
             of.count, rows, rows == 1 ? "" : "s", usual, WORDS[of.kind].advice);
    add_any_note(out, table, WORDS[of.kind].kind, of.column + 1, of.count, message);
}

void describe_changes(writer *out, const schema *table, changes found) {
    write_text(out, "{");
    json_count(out, "rows", found.rows);
    json_raw(out, "notes", "[");
    for (size_t k = 0; k < found.count; k++)
        add_change(out, table, found.rows, found.each[k]);
    write_text(out, "]}");
}
