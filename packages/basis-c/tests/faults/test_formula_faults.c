/* Verifying, refining and stepped searches, when memory runs out or the caller cancels. */
#include <stdlib.h>

#include "basis_verify.h"
#include "faults/inject.h"
#include "sym_support.h"
#include "symbolic/fitting/refinement.h"

#define SQUARE "{nodes: [{op: var feature: 0} {op: mul left: 0 right: 0}]}"
#define X_AND_Y "{op: var feature: 0} {op: var feature: 1} "
#define SUM "{nodes: [" X_AND_Y "{op: add left: 0 right: 1}]}"
#define MIN_PLUS_MAX                                                                               \
    "{nodes: [" X_AND_Y "{op: min left: 0 right: 1} {op: max left: 0 right: 1} "                   \
    "{op: add left: 2 right: 3}]}"
#define THERE_AND_BACK "{nodes: [" X_AND_Y "{op: add left: 0 right: 1} {op: sub left: 2 right: 0}]}"

typedef struct question {
    basis_document *formula, *options;
    const char *reply; /* from a call that nothing disturbed */
} question;

/* A failure must leave no reply, least of all one with a verdict. */
static basis_status verify(const void *context, const basis_run *run) {
    const question *asked = context;
    char *reply;
    basis_status status = basis_verify(asked->formula, asked->options, 1, run, &reply);
    bool right = status == BASIS_OK ? strcmp(reply, asked->reply) == 0 : !reply;
    basis_free(reply);
    return right ? status : BASIS_INVALID;
}

/* `mark` shows in the reply that the intended path is the one under test. */
static void test_verifier(const char *formula, const char *options, const char *mark) {
    question asked = {parse_document("%s", formula), parse_document("%s", options), NULL};
    char *reply;
    CHECK_OK(basis_verify(asked.formula, asked.options, 1, NULL, &reply));
    asked.reply = kept_text(reply);
    CHECK(strstr(asked.reply, mark));
    fail_each_in_turn(verify, &asked, NULL);
    basis_document_free(asked.formula);
    basis_document_free(asked.options);
}

typedef struct scenario {
    basis_kind kind;
    basis_document *params;
    const basis_data *data;
    basis_sym_model *model; /* from a fit that nothing disturbed */
    payload saved;
    size_t constant_count;
    double constants[TREE_MAX_NODES];
} scenario;

/* What follows "key": in a description, from `json` on. */
static double number_in(const char *json, const char *key) {
    return strtod(strstr(json, key) + strlen(key) + 2, NULL);
}

static basis_status score_and_accept(basis_sym_search *search, uint32_t batch,
                                     const basis_run *run) {
    static double results[4096];
    char *facts;
    const double *values;
    size_t value_count;
    basis_status status = basis_sym_search_describe(search, &facts);
    size_t count = facts ? (size_t)number_in(facts, "results") : 0;
    basis_free(facts);
    CHECK(count <= sizeof results / sizeof *results);
    TRY(basis_sym_search_array(search, BASIS_SYM_CANDIDATES, &values, &value_count));
    TRY(basis_sym_search_score(search, run, results, count));
    return TRY(basis_sym_search_accept(search, batch, results, count));
}

static basis_status step_and_save(const void *context, const basis_run *run) {
    const scenario *s = context;
    basis_sym_search *search;
    basis_sym_model *model = NULL;
    payload saved = {0};
    uint32_t batch;
    basis_status status = basis_sym_search_new(s->kind, s->params, s->data, run, &search);
    while (TRY(basis_sym_search_propose(search, run, &batch)) == BASIS_OK && batch)
        status = score_and_accept(search, batch, run);
    TRY(basis_sym_search_finish(search, &model));
    TRY(basis_sym_save(model, &saved.bytes, &saved.size));
    CHECK(status != BASIS_OK || same_bytes(saved, s->saved));
    basis_free(saved.bytes);
    basis_sym_model_free(model);
    basis_sym_search_free(search);
    return status;
}

static basis_status refine(const void *context, const basis_run *run) {
    const scenario *s = context;
    basis_sym_refinement *refinement;
    basis_sym_model *refined = NULL;
    char *facts = NULL;
    const double *values;
    size_t count;
    double after[3];
    basis_status status =
        basis_sym_refinement_new(s->model, s->params, 0, s->data, run, &refinement);
    TRY(basis_sym_refinement_describe(refinement, &facts));
    TRY(basis_sym_refinement_array(refinement, BASIS_SYM_TARGETS, &values, &count));
    TRY(basis_sym_refinement_commit(refinement, s->constants, s->constant_count, 1e9, run, after,
                                    &refined));
    bool right = (status == BASIS_OK) == (refined != NULL);
    basis_free(facts);
    basis_sym_model_free(refined);
    basis_sym_refinement_free(refinement);
    return right ? status : BASIS_INVALID;
}

static void move_a_constant(scenario *s) {
    basis_sym_refinement *refinement;
    CHECK_OK(basis_sym_refinement_new(s->model, s->params, 0, s->data, NULL, &refinement));
    s->constant_count = refinement->count;
    CHECK(refinement->count > 0);
    for (size_t i = 0; i < refinement->count; i++)
        s->constants[i] = refinement->constants[i].value + (i + 1 == refinement->count);
    basis_sym_refinement_free(refinement);
}

static bool model_is_intact(const void *context) {
    const scenario *s = context;
    return same_bytes(sym_saved(s->model), s->saved);
}

static void test_search(basis_kind kind, const char *params) {
    table rows = kind == BASIS_CLASSIFIER ? draw_table(24, 3, 2, true) : draw_law(24, 0.01);
    scenario s = {kind, parse_document("{%s}", params), data_of(rows),
                  .model = sym_fitted(kind, params, rows)};
    s.saved = sym_saved(s.model);
    move_a_constant(&s);
    fail_each_in_turn(step_and_save, &s, NULL);
    fail_each_in_turn(refine, &s, model_is_intact);
    basis_document_free(s.params);
    basis_sym_model_free(s.model);
}

void run_tests(void) {
    test_verifier(SQUARE,
                  "{feature_names: [a] bounds: {a: [-1 2]} checks: [domain convexity "
                  "{kind: range high: 3 points: [[0]]} monotonicity]}",
                  "lowValue");
    test_verifier(THERE_AND_BACK, "[{kind: monotonicity feature: 0}]", "affine");
    test_verifier(THERE_AND_BACK, "[{kind: equivalence other: {nodes: [{op: var feature: 1}]}}]",
                  "affine");
    test_verifier(MIN_PLUS_MAX,
                  "{bounds: [[0 1] [0 1]] effort: 20 checks: [{kind: equivalence other: " SUM "}]}",
                  "problem");
    test_verifier("{bias: 1 terms: [{op: logabs featureA: 0 p1: -0.3 coefficient: 2}]}",
                  "{bounds: [[0 1]] effort: 20 checks: [domain range]}", "logabs");
    test_search(BASIS_REGRESSOR, "population: 8 generations: 1 validation_fraction: 0.2");
    test_search(BASIS_CLASSIFIER, "strategy: family population: 8 generations: 2 terms: 2 "
                                  "hierarchical: true polish_passes: 1");
}
