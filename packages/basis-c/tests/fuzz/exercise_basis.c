#include "fuzz/exercise.h"
#include "model/evaluate.h"

static void require_saves_as(const basis_model *model, const uint8_t *payload, size_t size) {
    uint8_t *saved;
    size_t saved_size;
    REQUIRE(basis_save(model, true, &saved, &saved_size) == BASIS_OK);
    REQUIRE(saved_size == size && memcmp(saved, payload, size) == 0);
    basis_free(saved);
}

static void require_reloads(const basis_model *model, bool with_state) {
    uint8_t *saved;
    size_t size;
    basis_model *loaded;
    REQUIRE(basis_save(model, with_state, &saved, &size) == BASIS_OK);
    REQUIRE(basis_load(NULL, saved, size, &loaded) == BASIS_OK);
    require_saves_as(loaded, saved, size);
    basis_model_free(loaded);
    basis_free(saved);
}

/* A number, a text and a gap in each column, as far as its kind allows. The caller frees it. */
static basis_matrix *probe_table(const schema *table) {
    static const double NUMBERS[PROBE_ROWS] = {0.75, NAN, -3};
    static const int32_t CODES[PROBE_ROWS] = {-1, -1, 0};
    basis_matrix *x = basis_table_new(PROBE_ROWS, table->columns);
    for (size_t c = 0; c < table->columns; c++) {
        column_kind kind = table->column[c].kind;
        if (kind == COLUMN_NUMBER && isnan(table->column[c].fill))
            basis_table_set(x, c, table->column[c].name, BASIS_NUMBERS, probe_rows(1).data,
                            BASIS_FLOAT64, NULL, NULL, 0);
        else
            basis_table_set(x, c, table->column[c].name,
                            kind == COLUMN_TIME       ? BASIS_TIMES
                            : kind == COLUMN_DURATION ? BASIS_DURATIONS
                                                      : BASIS_NUMBERS,
                            NUMBERS, BASIS_FLOAT64, CODES,
                            kind == COLUMN_TIME      ? "2024-02-29T12:00Z"
                            : table->column[c].known ? " A"
                                                     : "",
                            1);
    }
    return x;
}

/* Names and labels may spell anything, so only the text outside quotes must be plain. */
static void require_plain_json(basis_status status, char **text) {
    REQUIRE(status == BASIS_OK && slice_is_utf8(slice_of(*text)));
    bool quoted = false;
    for (char *at = *text; *at; at++) {
        if (quoted && *at == '\\')
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (quoted)
            *at = ' ';
    }
    REQUIRE(!quoted);
    require_plain_text(status, text);
}

static void use(const basis_model *model) {
    size_t width = sum_width(&model->sum);
    size_t columns = model->schema->columns;
    basis_matrix *x = probe_table(model->schema);
    double *out = malloc(PROBE_ROWS * (model->outputs + 1) * (columns + width + 1) * sizeof *out);
    for (basis_output output = BASIS_PREDICTIONS; output <= BASIS_GRADIENTS; output++)
        REQUIRE_FINITE(basis_evaluate(model, output, x, NULL, out), out,
                       PROBE_ROWS * (output == BASIS_GRADIENTS ? model->outputs * columns
                                                               : evaluation_cols(model, output)));
    REQUIRE_FINITE(basis_feature_importances(model, x, NULL, out), out, columns);
    REQUIRE_FINITE(basis_feature_importances(model, NULL, NULL, out), out, columns);
    REQUIRE_FINITE(basis_coefficients(model, NULL, out), out, (width + 1) * model->outputs);
    REQUIRE_FINITE(basis_predict_interval(model, x, &(double){0.9}, 1, NULL, out), out,
                   PROBE_ROWS * model->outputs * 2);
    basis_predict_set(model, x, 0.9, NULL, (uint8_t *)out);
    free(out);
    char *text;
    basis_document *column = basis_document_new();
    basis_document_add(column, NULL, BASIS_LIST, NULL, 0);
    basis_document_add(column, NULL, BASIS_INTEGER, NULL, (double)(columns - 1));
    basis_document_add(column, NULL, BASIS_END, NULL, 0);
    if (basis_effect(model, column, model_is_ensemble(model) ? NULL : x, NULL, &text) == BASIS_OK)
        require_plain_json(BASIS_OK, &text);
    if (basis_explain_words(model, x, NULL, &text) == BASIS_OK)
        require_plain_json(BASIS_OK, &text);
    basis_document_free(column);
    if (basis_check(model, x, NULL, &text) == BASIS_OK)
        require_plain_json(BASIS_OK, &text);
    if (basis_report(model, &text) == BASIS_OK)
        require_plain_json(BASIS_OK, &text);
    basis_free(x);
    require_plain_json(basis_model_describe(model, &text), &text);
    require_plain_json(basis_manifest(model, true, &text), &text);
}

static void carry_on(const basis_model *stream) {
    basis_matrix *x = probe_table(stream->schema), y = probe_rows(stream->outputs);
    if (stream->classes)
        y = (basis_matrix){stream->classes, BASIS_FLOAT64, PROBE_ROWS, 1, 0, 0, NULL};
    basis_model *added, *merged = NULL, *solved = NULL;
    if (basis_stream_add(stream, &(basis_data){.x = x, .y = &y}, NULL, &added) == BASIS_OK &&
        basis_stream_merge(added, stream, NULL, &merged) == BASIS_OK &&
        basis_stream_solve(merged, NULL, &solved) == BASIS_OK) {
        use(solved);
        require_reloads(solved, true);
        require_reloads(solved, false);
    }
    basis_free(x);
    basis_model_free(added);
    basis_model_free(merged);
    basis_model_free(solved);
}

bool exercise_basis(const uint8_t *payload, size_t size) {
    basis_model *model;
    basis_status status = basis_load(NULL, payload, size, &model);
    REQUIRE(status == (model ? BASIS_OK : BASIS_INVALID));
    if (!model)
        return false;
    if (memcmp(payload, "BAS3", 4) == 0) /* which is converted */
        require_reloads(model, true);
    else
        require_saves_as(model, payload, size);
    use(model);
    /* A stream that adapts is fitted anew, which rightly takes long for a wide map. */
    bool wide = model->adapting.kept && model->given.given.values[PARAM_N_COMPONENTS] > 64;
    if (model_has_state(model) && !wide)
        carry_on(model);
    basis_model_free(model);
    return true;
}
