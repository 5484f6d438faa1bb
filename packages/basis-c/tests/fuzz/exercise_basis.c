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
    REQUIRE(basis_load(saved, size, NULL, &loaded) == BASIS_OK);
    basis_model_free(loaded);
    basis_free(saved);
}

static void use(const basis_model *model) {
    const feature_map *map = model->map;
    basis_matrix x = probe_rows(map->inputs);
    double *out =
        malloc(PROBE_ROWS * (model->outputs + 1) * (map->inputs + map->width + 1) * sizeof *out);
    for (basis_output output = BASIS_PREDICTIONS; output <= BASIS_GRADIENTS; output++)
        REQUIRE_FINITE(basis_evaluate(model, output, &x, NULL, out), out,
                       PROBE_ROWS * evaluation_cols(model, output));
    REQUIRE_FINITE(basis_feature_importances(model, &x, NULL, out), out, map->inputs);
    REQUIRE_FINITE(basis_coefficients(model, NULL, out), out, (map->width + 1) * model->outputs);
    free(out);
    char *text;
    require_plain_text(basis_model_describe(model, &text), &text);
    require_plain_text(basis_manifest(model, true, &text), &text);
}

static void carry_on(const basis_model *stream) {
    basis_matrix x = probe_rows(stream->map->inputs), y = probe_rows(stream->outputs);
    if (stream->classes)
        y = (basis_matrix){stream->classes, BASIS_FLOAT64, PROBE_ROWS, 1, 0, 0};
    basis_model *added, *merged = NULL, *solved = NULL;
    if (basis_stream_add(stream, &(basis_data){&x, &y, NULL}, NULL, &added) == BASIS_OK &&
        basis_stream_merge(added, stream, NULL, &merged) == BASIS_OK &&
        basis_stream_solve(merged, NULL, &solved) == BASIS_OK) {
        use(solved);
        require_reloads(solved, true);
        require_reloads(solved, false);
    }
    basis_model_free(added);
    basis_model_free(merged);
    basis_model_free(solved);
}

bool exercise_basis(const uint8_t *payload, size_t size) {
    basis_model *model;
    basis_status status = basis_load(payload, size, NULL, &model);
    REQUIRE(status == (model ? BASIS_OK : BASIS_INVALID));
    if (!model)
        return false;
    require_saves_as(model, payload, size);
    use(model);
    if (model_has_state(model))
        carry_on(model);
    basis_model_free(model);
    return true;
}
