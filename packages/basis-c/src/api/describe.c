#include "api/describe.h"

#include "base/json.h"
#include "data/labels.h"
#include "data/levels.h"
#include "data/names.h"
#include "model/decisions.h"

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
    if (rule->range_in_words)
        json_text(out, "in_words", rule->range_in_words);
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

void describe_names(writer *out, const schema *table) {
    basis_document *names = document_new(out->work);
    document_open(out->work, names, NULL, BASIS_OBJECT);
    document_add_names(out->work, names, "feature_names", table);
    document_add_labels(out->work, names, "labels", &table->labels);
    json_take_members(out, names);
}

void describe_column(writer *out, const column_schema *column) {
    json_text(out, "kind", kind_of(column)->name);
    json_count(out, "levels", column->levels);
    json_boolean(out, "gaps", column->has_gaps);
}

static void describe_columns(writer *out, const schema *table) {
    json_raw(out, "columns", "[");
    for (size_t c = 0; c < table->columns; c++) {
        json_raw(out, NULL, "{");
        describe_column(out, &table->column[c]);
        write_text(out, "}");
    }
    write_text(out, "]");
}

/* Giving these to a new model fits the same one, so a gamma or a scale that applies after a learnt
 * metric stays "auto", and so does all that an ensemble does not have one value of. */
static void add_resolved(job *work, basis_document *facts, const basis_model *model) {
    settings set = model->resolved;
    const settings *given = &model->given.given;
    param_id bandwidth = is_network(&set) ? PARAM_SCALE : PARAM_GAMMA;
    set.values[bandwidth] = given->values[bandwidth];
    bool logged = model->after.links && !model_is_ensemble(model);
    if (logged)
        set.values[PARAM_LOSS] = given->values[PARAM_LOSS];
    document_open(work, facts, "params", BASIS_OBJECT);
    for (param_id id = 0; id < PARAM_COUNT; id++) {
        bool shapes_ensemble = id == PARAM_LOSS || id == PARAM_EFFORT;
        if (param_is_stored(id, set.kind) || (logged && id == PARAM_LOSS) ||
            (shapes_ensemble && model_is_ensemble(model) && param_applies(id, set.kind)))
            document_add_setting(work, facts, PARAM_RULES[id].name, &PARAM_RULES[id],
                                 set.values[id]);
    }
    if (setting_given(given, PARAM_THRESHOLD))
        document_add_setting(work, facts, "threshold", &PARAM_RULES[PARAM_THRESHOLD],
                             given->values[PARAM_THRESHOLD]);
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (id != PARAM_CLASS_WEIGHT && parameter_document(&model->given, id) &&
            (id != PARAM_MONOTONIC || parameters_constrain(&model->given)))
            document_add_copy(work, facts, PARAM_RULES[id].name,
                              parameter_document(&model->given, id));
    document_close(work, facts);
}

void json_matrix(writer *out, const char *key, dense values) {
    json_raw(out, key, values.at ? "[" : "null");
    for (size_t i = 0; i < values.rows; i++)
        for (size_t j = 0; j < values.cols; j++)
            json_real(out, NULL, dense_row(values, i)[j]);
    if (values.at)
        write_text(out, "]");
}

static void describe_training(writer *out, const basis_model *model) {

    const profile *known = &model->training;
    json_raw(out, "parts", "{");
    for (member_role role = 0; role < MEMBER_ROLES && model_is_ensemble(model); role++)
        json_real(out, ROLE_NAMES[role], known->shares[role]);
    write_text(out, "}");
    json_boolean(out, "has_importances", known->counted_rows > 0);
    json_matrix(out, "held_out_errors", dense_of(known->held_out_errors, 1, known->error_width));
}

static void json_level(writer *out, slice level) {
    scratch_mark mark = scratch_top(out->work);
    const char *text = scratch_text(out->work, level);
    if (text && level.length)
        json_text(out, NULL, text);
    else
        json_raw(out, NULL, "null");
    scratch_release(out->work, mark);
}

static void describe_axis(writer *out, const schema *table, const effect_axis *axis) {
    const column_schema *of = &table->column[axis->column];
    json_count(out, "column", axis->column);
    /* The points of a text are its levels. */
    json_text(out, "kind", of->words ? CATEGORY_COLUMN.name : kind_of(of)->name);
    json_raw(out, "points", "[");
    for (size_t p = 0; p < axis->count; p++)
        if (column_has_levels(of))
            json_level(out, column_level(of, axis->cells[p]));
        else
            json_real(out, NULL, zone_instant(of->zone, axis->cells[p]));
    write_text(out, "]");
}

void describe_effect(writer *out, const schema *table, const effect_grid *found) {
    write_text(out, "{");
    if (found->axis_count == 1) {
        describe_axis(out, table, found->axes);
        json_matrix(out, "lower", found->lower);
        json_matrix(out, "upper", found->upper);
    } else {
        json_raw(out, "axes", "[");
        for (size_t k = 0; k < found->axis_count; k++) {
            json_raw(out, NULL, "{");
            describe_axis(out, table, &found->axes[k]);
            write_text(out, "}");
        }
        write_text(out, "]");
    }
    json_matrix(out, "shares", dense_of(found->shares, found->values.rows, 1));
    json_matrix(out, "values", found->values);
    write_text(out, "}");
}

void describe_model(writer *out, const basis_model *model) {
    const settings *set = &model->resolved;
    write_text(out, "{");
    json_text(out, "kind", KIND_NAMES[set->kind]);
    json_count(out, "n_features", model->schema->columns);
    describe_names(out, model->schema);
    describe_columns(out, model->schema);
    json_count(out, "n_components", sum_units(&model->sum));
    json_count(out, "output_cols", sum_width(&model->sum));
    json_count(out, "n_outputs", model->outputs);
    json_count(out, "n_scores", model_scores(model));
    describe_training(out, model);
    double threshold = model_threshold(model);
    json_real(out, "threshold",
              isnan(threshold) && model->classes && model->outputs == 2 ? 0.5 : threshold);
    json_count(out, "iterations", model->convergence.iterations);
    json_boolean(out, "converged", model->convergence.converged);
    json_boolean(out, "has_state", model_has_state(model));
    json_boolean(out, "adapts", model->adapting.kept != NULL);
    json_boolean(out, "solved", model_is_solved(model));
    json_labels(out, "classes", model->classes, model->classes ? model->outputs : 0);
    basis_document *given = document_new(out->work);
    document_open(out->work, given, NULL, BASIS_OBJECT);
    add_resolved(out->work, given, model);
    document_add_parameters(out->work, given, "given", &model->given, true);
    json_take_members(out, given);
    write_text(out, "}");
}

void describe_column_name(writer *out, const char *key, const schema *table, size_t column) {
    if (schema_has_names(table))
        json_text(out, key, table->column[column].name);
    else
        json_count(out, key, column);
}
