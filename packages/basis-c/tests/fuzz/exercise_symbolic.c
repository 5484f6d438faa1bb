#include "data/schema.h"
#include "fuzz/exercise.h"
#include "symbolic/files/formats.h"

/* A file may name any number of columns, and the caller's rows are then what costs memory. */
enum { MAX_PROBED_INPUTS = 1000 };

/* As basis_sym_load does, given a manifest that agrees with the payload. */
static basis_sym_model *read_model(const uint8_t *payload, size_t size) {
    bool family = size > 3 && payload[3] == '2';
    job work;
    job_begin(&work, NULL);
    sym_selection selected = {family ? STRATEGY_FAMILY : STRATEGY_TREE, BACKEND_C};
    basis_sym_model *model = sym_model_new(&work, selected, payload, size);
    if (model && (family ? sym2_read(&work, model)
                         : trees_read(&work, model, size > 3 && payload[3] == '1')))
        for (size_t c = 0; c < model->class_count; c++)
            model->classes[c] = (double)c;
    model = sym_model_if_ok(&work, model);
    if (model)
        model->schema = schema_new(&work, 0);
    REQUIRE(job_end(&work) == (model ? BASIS_OK : BASIS_INVALID));
    return model;
}

static void predict(const basis_sym_model *model) {
    basis_matrix x = probe_rows(model->inputs);
    for (basis_output output = BASIS_PREDICTIONS; output <= BASIS_FEATURES; output++) {
        size_t cols = output == BASIS_PROBABILITIES                       ? model->class_count
                      : output == BASIS_PREDICTIONS && model->class_count ? 1
                                                                          : model->outputs;
        double *out = malloc(PROBE_ROWS * cols * sizeof *out);
        REQUIRE_FINITE(basis_sym_evaluate(model, output, &x, NULL, out), out, PROBE_ROWS * cols);
        free(out);
    }
}

static void write_out(const basis_sym_model *model) {
    char *text;
    require_plain_text(basis_sym_model_describe(model, &text), &text);
    require_plain_text(basis_sym_manifest(model, &text), &text);
    require_plain_text(basis_sym_frontier(model, NULL, &text), &text);
    require_plain_text(basis_sym_frontier_table(model, NULL, &text), &text);
    require_plain_text(basis_sym_constants(model, 0, &text), &text);
    basis_sym_model *selected;
    if (basis_sym_model_select(model, 0, &selected) == BASIS_OK)
        basis_sym_model_free(selected);
    for (size_t i = 0; i < model->outputs; i++)
        for (basis_sym_format format = 0; format <= BASIS_SYM_FORMAT_TEXT; format++)
            require_plain_text(basis_sym_formula(model, i, format, NULL, &text), &text);
}

bool exercise_symbolic(const uint8_t *payload, size_t size) {
    basis_sym_model *model = read_model(payload, size);
    if (!model)
        return false;
    if (model->inputs <= MAX_PROBED_INPUTS)
        predict(model);
    write_out(model);
    uint8_t *saved;
    size_t saved_size;
    REQUIRE(basis_sym_save(model, &saved, &saved_size) == BASIS_OK);
    REQUIRE(saved_size == size && memcmp(saved, payload, size) == 0);
    basis_free(saved);
    basis_sym_model_free(model);
    return true;
}
