/* Symbolic models, when memory or threads run out or the caller cancels. */
#include "faults/inject.h"
#include "sym_support.h"
#include "symbolic/files/formats.h"

typedef struct scenario {
    basis_kind kind;
    basis_document *params, *manifest;
    const basis_data *data;
    basis_sym_model *model; /* from a call that nothing disturbed */
    payload saved;
    double *out;
} scenario;

/* A call that succeeds must have made the undisturbed model. */
static basis_status save_and_free(basis_status status, basis_sym_model *model, const scenario *s) {
    payload saved = {0};
    TRY(basis_sym_save(model, &saved.bytes, &saved.size));
    CHECK(status != BASIS_OK || same_bytes(saved, s->saved));
    basis_free(saved.bytes);
    basis_sym_model_free(model);
    return status;
}

static basis_status fit_and_save(const void *context, const basis_run *run) {
    const scenario *s = context;
    basis_sym_model *model;
    basis_status status = basis_sym_fit(s->kind, s->params, s->data, run, &model);
    return save_and_free(status, model, s);
}

static basis_status load_and_save(const void *context, const basis_run *run) {
    const scenario *s = context;
    const char *media = sym_is_family(s->model)      ? "application/vnd.wlearn.sym.family"
                        : sym1_settings_of(s->model) ? "application/vnd.wlearn.sym.raw"
                                                     : "application/vnd.wlearn.sym.tree";
    basis_sym_model *model;
    (void)run;
    basis_status status =
        basis_sym_load(s->manifest, media, s->saved.bytes, s->saved.size, NULL, &model);
    return save_and_free(status, model, s);
}

static basis_status use(const void *context, const basis_run *run) {
    const scenario *s = context;
    char *texts[6] = {0};
    basis_status status = basis_sym_model_describe(s->model, &texts[0]);
    TRY(basis_sym_manifest(s->model, &texts[1]));
    TRY(basis_sym_formula(s->model, 0, BASIS_SYM_FORMAT_TEXT, NULL, &texts[2]));
    TRY(basis_sym_frontier(s->model, NULL, &texts[3]));
    TRY(basis_sym_frontier_table(s->model, NULL, &texts[4]));
    TRY(basis_sym_constants(s->model, 0, &texts[5]));
    if (s->model->trees && s->model->trees->uncertainty)
        TRY(basis_sym_predict_interval(s->model, s->data->x, &(double){0.9}, 1, run, s->out));
    basis_sym_model *selected = NULL;
    TRY(basis_sym_model_select(s->model, 0, &selected));
    basis_sym_model_free(selected);
    for (size_t i = 0; i < 6; i++)
        basis_free(texts[i]);
    return TRY(s->kind == BASIS_TRANSFORMER
                   ? basis_sym_evaluate(s->model, BASIS_FEATURES, s->data->x, run, s->out)
                   : basis_sym_score(s->model, s->data, run, s->out));
}

static bool model_is_intact(const void *context) {
    const scenario *s = context;
    return same_bytes(sym_saved(s->model), s->saved);
}

static scenario fitted(basis_kind kind, size_t count, const char *params) {
    table rows = kind == BASIS_CLASSIFIER ? draw_table(count, 3, 2, true) : draw_law(count, 0.01);
    scenario s = {kind, parse_document("{%s}", params), .data = data_of(rows),
                  .model = sym_fitted(kind, params, rows), .out = zeros(count, 8).at};
    char *manifest;
    CHECK_OK(basis_sym_manifest(s.model, &manifest));
    s.manifest = parse_document("%s", kept_text(manifest));
    s.saved = sym_saved(s.model);
    return s;
}

static void release(scenario s) {
    basis_document_free(s.params);
    basis_document_free(s.manifest);
    basis_sym_model_free(s.model);
}

static void test_model(basis_kind kind, const char *params) {
    scenario s = fitted(kind, 24, params);
    fail_each_in_turn(fit_and_save, &s, NULL);
    fail_each_in_turn(load_and_save, &s, NULL);
    fail_each_in_turn(use, &s, model_is_intact);
    release(s);
}

static basis_status state_params(const void *context, const basis_run *run) {
    (void)context, (void)run;
    basis_document *params = basis_document_new();
    char *selected = NULL, *facts = NULL;
    basis_status status = params ? BASIS_OK : BASIS_RESOURCE_LIMIT;
    TRY(basis_document_add(params, NULL, BASIS_OBJECT, NULL, 0));
    TRY(basis_document_add(params, "strategy", BASIS_TEXT, "family", 0));
    TRY(basis_document_add(params, NULL, BASIS_END, NULL, 0));
    TRY(basis_sym_select(BASIS_REGRESSOR, params, &selected));
    TRY(basis_sym_kind_describe(BASIS_REGRESSOR, &facts));
    basis_free(selected);
    basis_free(facts);
    basis_document_free(params);
    return status;
}

void run_tests(void) {
    fail_each_in_turn(state_params, NULL, NULL);
    test_model(BASIS_REGRESSOR, "population: 8 generations: 2 validation_fraction: 0.2");
    test_model(BASIS_REGRESSOR,
               "population: 8 generations: 1 frontier_size: 2 template: \"a*x0*f(x1)\"");
    test_model(BASIS_REGRESSOR, "population: 8 template: \"a*atan(x0 + b[x1])\"");
    test_model(BASIS_REGRESSOR, "population: 8 generations: 1 units: [m m s m]");
    test_model(BASIS_CLASSIFIER, "population: 8 generations: 1 class_weight: balanced");
    test_model(BASIS_TRANSFORMER, "population: 8 generations: 1 top_k: 2");
    test_model(BASIS_REGRESSOR, "strategy: family population: 8 generations: 2 terms: 3 "
                                "polish_passes: 2 polish_method: lm validation_fraction: 0.2");
    test_model(BASIS_CLASSIFIER, "strategy: family population: 8 generations: 2 terms: 2 "
                                 "hierarchical: true islands: 2 polish_passes: 1");
    scenario wide =
        fitted(BASIS_REGRESSOR, 60000, "strategy: family population: 4 generations: 1 terms: 1");
    fail_each_with_threads(use, &wide);
    release(wide);
}
