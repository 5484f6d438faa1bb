/* Symbolic payloads, laid out here by hand: evaluation, text, and what the readers refuse. */
#include <stdlib.h>

#include "base/bytes.h"
#include "sym_support.h"

#define RAW "application/vnd.wlearn.sym.raw"
#define FAMILY "application/vnd.wlearn.sym.family"
#define LEGACY "application/vnd.wlearn.sym.pg-family+json"
#define TREE_REGRESSOR "typeId: wlearn.sym.regressor@1"
#define FAMILY_PARAMS " params: {strategy: family}"
#define FAMILY_METADATA " metadata: {nFeatures: 3 nClasses: 0 nOutputs: 1 classes: []}"
#define FLAT_REGRESSOR "typeId: wlearn.sym.regressor@2" FAMILY_PARAMS FAMILY_METADATA
#define NESTED_REGRESSOR "typeId: wlearn.sym.regressor@3" FAMILY_PARAMS FAMILY_METADATA

enum { FIRST_NODE = 256, NODE = 24, FIRST_TERM = 48, TERM = 48 };

static basis_sym_model *loaded; /* by the latest load */

static basis_status load_with(const char *manifest, const char *media, payload file,
                              const basis_sym_document *parsed) {
    basis_sym_document *document = parse_document("{%s}", manifest);
    CHECK(basis_sym_is_legacy(document, media) == (parsed != NULL));
    basis_sym_model_free(loaded);
    basis_status status = basis_sym_load(document, media, file.bytes, file.size, parsed, &loaded);
    basis_sym_document_free(document);
    CHECK((status == BASIS_OK) == (loaded != NULL));
    return status;
}

static basis_status load(const char *manifest, const char *media, payload file) {
    return load_with(manifest, media, file, NULL);
}

static payload copy_of(payload file) {
    return (payload){memcpy(scratch_new(test_job, file.size, 1, 1), file.bytes, file.size),
                     file.size};
}

static payload finish(writer *out) {
    payload file = copy_of((payload){out->bytes, out->size});
    free(out->bytes);
    return file;
}

static payload with_integer(payload file, size_t offset, int32_t value) {
    file = copy_of(file);
    memcpy(file.bytes + offset, &value, sizeof value);
    return file;
}

static payload with_real(payload file, size_t offset, double value) {
    file = copy_of(file);
    memcpy(file.bytes + offset, &value, sizeof value);
    return file;
}

/* One head over three inputs. */
static payload tree_file(int32_t classes, const tree_node *nodes, size_t count) {
    writer out = {.work = test_job};
    int32_t header[63] = {1, classes > 0, 3, classes, 1, [51] = 1, 0, (int32_t)count, 255};
    write_bytes(&out, "SYM1", 4);
    write_bytes(&out, header, sizeof header);
    write_bytes(&out, nodes, count * sizeof *nodes);
    return finish(&out);
}

static payload family_file(uint32_t semantics, uint32_t classes, const family_formula *formula) {
    writer out = {.work = test_job};
    uint32_t header[] = {2, 1, semantics, 3, classes, (uint32_t)formula->count, 1, 1};
    double complexity = 1;
    write_bytes(&out, "SYM2", 4);
    write_bytes(&out, header, sizeof header);
    write_f64(&out, 0.5);
    write_u32(&out, 0);
    for (const family_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        write_doubles(
            &out, (double[]){term->a, term->b, term->op, term->p0, term->p1, term->coefficient}, 6);
        complexity += term->op < 4 ? 2 : 3 + (term->p0 != 1) + (term->p1 != 0);
    }
    write_doubles(&out, (double[]){formula->bias, 1, 2, complexity, 2 + complexity / 2, 0}, 6);
    return finish(&out);
}

static const tree_node PRODUCT[] = {
    {TREE_VAR, -1, -1, 0, 0}, {TREE_CONST, -1, -1, -1, -2.5}, {TREE_MUL, 0, 1, -1, 0}};
static const family_formula NESTED = {
    .count = 2, .terms = {{0, 1, FAMILY_MUL, 1, 0, 2}, {3, 0, FAMILY_SIN, 0.5, -1, -3}}};

static const char *text_of(const char *names) {
    basis_sym_document *list = names ? parse_document("[%s]", names) : NULL;
    char *text;
    basis_status status = basis_sym_formula(loaded, 0, BASIS_SYM_FORMAT_TEXT, list, &text);
    basis_sym_document_free(list);
    return status == BASIS_OK ? kept_text(text) : basis_last_error();
}

static void test_random_trees(void) {
    static const double EDGES[] = {0, -0.0, 1e-13, -1e-13, 50, -50, 3e12, -1e300};
    dense x = draw_matrix(300, 3);
    for (size_t i = 0; i < 300; i++)
        x.at[draw_size(0, 899)] = EDGES[i % COUNT_OF(EDGES)];
    for (int trial = 0; trial < 150; trial++) {
        tree_node nodes[8];
        for (size_t n = 0; n < COUNT_OF(nodes); n++) {
            int32_t op = (int32_t)(n < 2 ? 1 : draw_size(0, 15));
            bool binary = (op >= 2 && op <= 5) || op >= 14;
            nodes[n] = (tree_node){
                op, op > 1 ? (int32_t)n - 1 : -1, binary ? (int32_t)draw_size(0, n - 1) : -1,
                op == 1 ? (int32_t)draw_size(0, 2) : -1, op == 0 ? draw_normal() : 0};
        }
        size_t count = draw_size(1, COUNT_OF(nodes));
        payload file = tree_file(0, nodes, count);
        CHECK_OK(load(TREE_REGRESSOR, RAW, file));
        CHECK(same_bytes(sym_saved(loaded), file));
        dense expected = zeros(x.rows, 1);
        for (size_t i = 0; i < x.rows; i++)
            expected.at[i] = plain_tree(nodes, count - 1, dense_row(x, i));
        CHECK_BELOW(largest_difference(sym_outputs(loaded, BASIS_PREDICTIONS, x), expected), 0);
    }
}

static void test_random_families(void) {
    dense x = draw_matrix(300, 3);
    for (size_t i = 0; i < 30; i++)
        x.at[draw_size(0, 899)] = 1e-7 * ((double)(i % 3) - 1);
    for (int trial = 0; trial < 100; trial++) {
        family_formula formula = {.count = draw_size(1, 4), .bias = draw_normal()};
        for (size_t t = 0; t < formula.count; t++) {
            family_op op = (family_op)draw_size(0, 9);
            formula.terms[t] = (family_term){(uint32_t)draw_size(0, 2 + t),
                                             op < 4 ? (uint32_t)draw_size(0, 2 + t) : 0,
                                             op,
                                             op < 4 ? 1 : to_float32(4 * draw_normal()),
                                             op < 4 ? 0 : to_float32(draw_normal()),
                                             to_float32(draw_normal())};
        }
        CHECK_OK(load(NESTED_REGRESSOR, FAMILY, family_file(3, 0, &formula)));
        dense expected = zeros(x.rows, 1);
        for (size_t i = 0; i < x.rows; i++)
            expected.at[i] = to_float32(plain_sum(&formula, dense_row(x, i), 3));
        CHECK_BELOW(largest_difference(sym_outputs(loaded, BASIS_PREDICTIONS, x), expected), 0);
    }
    CHECK_OK(load(NESTED_REGRESSOR, FAMILY, family_file(3, 0, &NESTED)));
    AT(x, 200, 0) = AT(x, 200, 1) = 1e30;
    CHECK_REFUSED(basis_sym_evaluate(loaded, BASIS_SCORES, view_of(x), NULL, zeros(300, 1).at),
                  "overflows at row 200");
    AT(x, 7, 2) = 1e39;
    CHECK_REFUSED(basis_sym_evaluate(loaded, BASIS_SCORES, view_of(x), NULL, zeros(300, 1).at),
                  "row 7, column 2");
    CHECK_REFUSED(basis_sym_evaluate(loaded, BASIS_SCORES, view_of(zeros(1, 2)), NULL, x.at),
                  "expecting 3");
    CHECK_REFUSED(basis_sym_evaluate(loaded, BASIS_PROBABILITIES, view_of(x), NULL, x.at),
                  "only a classifier");
}

static double score_of(table rows) {
    double score;
    CHECK_OK(basis_sym_score(loaded, data_of(rows), NULL, &score));
    return score;
}

static void test_labels_and_scores(void) {
    dense x = dense_of((double[]){0, 1, 0, -2, 1, 0, 400, 1, 0}, 3, 3),
          weights = dense_of((double[]){1, 2, 5}, 3, 1);
    CHECK_OK(load("typeId: wlearn.sym.classifier@1 metadata: {classes: [7 0.5]}", RAW,
                  tree_file(2, PRODUCT, 3)));
    dense labels = sym_outputs(loaded, BASIS_PREDICTIONS, x),
          shares = sym_outputs(loaded, BASIS_PROBABILITIES, x);
    CHECK(labels.at[0] == 7 && labels.at[1] == 0.5 && labels.at[2] == 7);
    CHECK(AT(shares, 1, 1) == 1 / (1 + exp(-5)) && AT(shares, 2, 1) == 1 / (1 + exp(60)) &&
          AT(shares, 2, 0) == 1);
    CHECK(score_of((table){x, dense_of((double[]){7, 0.5, 99}, 3, 1), weights}) == 3.0 / 8);

    /* A margin of 0 goes to the other class than under a tree. */
    family_formula product = NESTED;
    product.count = 1;
    CHECK_OK(load("typeId: wlearn.sym.classifier@2" FAMILY_PARAMS
                  " metadata: {nFeatures: 3 nClasses: 2 nOutputs: 1 classes: [7 0.5]}",
                  FAMILY, family_file(2, 2, &product)));
    CHECK(sym_outputs(loaded, BASIS_PREDICTIONS, x).at[0] == 0.5);

    CHECK_OK(load(TREE_REGRESSOR, RAW, tree_file(0, PRODUCT, 3)));
    x.rows = weights.rows = 2;
    CHECK_BELOW(fabs(score_of((table){x, dense_of((double[]){1, 4}, 2, 1), weights}) - 0.5), 1e-15);
    CHECK(score_of((table){.x = x, .y = zeros(2, 1)}) == 0);
}

static void test_text(void) {
    CHECK_OK(load(TREE_REGRESSOR, RAW, tree_file(0, PRODUCT, 3)));
    CHECK(strcmp(text_of(NULL), "(x0 * -2.5)") == 0);
    CHECK(strcmp(text_of("mass_2 b c"), "(mass_2 * -2.5)") == 0);
    CHECK(strcmp(text_of("\"a) + %s\\\n\" b c"), "(\"a) + %s\\\\\\u000a\" * -2.5)") == 0);
    CHECK(strcmp(text_of("\"2\" b c"), "(\"2\" * -2.5)") == 0);
    CHECK(strstr(text_of("a b"), "2 column names for 3"));
    CHECK(strstr(text_of("a b 3"), "not text"));
    char *json;
    CHECK_REFUSED(basis_sym_formula(loaded, 1, BASIS_SYM_FORMAT_JSON, NULL, &json), "from 0 to 0");

    CHECK_OK(load(NESTED_REGRESSOR, FAMILY, family_file(3, 0, &NESTED)));
    CHECK(strcmp(text_of("t0 sin c"),
                 "t0 = (\"t0\"*\"sin\"); t1 = sin(0.5*t0+-1); 0 + 2*t0 + -3*t1") == 0);
}

typedef struct damage {
    size_t offset;
    bool real;
    double value;
    const char *words;
} damage;

static void check_damage(const char *manifest, const char *media, payload file, const damage *cases,
                         size_t count) {
    for (const damage *one = cases; one < cases + count; one++) {
        payload bad = one->real ? with_real(file, one->offset, one->value)
                                : with_integer(file, one->offset, (int32_t)one->value);
        record_check(load(manifest, media, bad) == BASIS_INVALID &&
                         strstr(basis_last_error(), one->words),
                     __FILE__, __LINE__, one->words, (double)one->offset);
    }
    for (size_t size = 0; size < file.size; size++)
        CHECK_REFUSED(load(manifest, media, (payload){file.bytes, size}), "truncated");
    CHECK_REFUSED(load(manifest, media, (payload){file.bytes, file.size + 1}), "trailing");
    /* Whatever a changed byte leaves loadable can be evaluated and written out. */
    for (size_t offset = 0; offset < 3 * file.size; offset++) {
        payload changed = copy_of(file);
        changed.bytes[offset / 3] ^= (uint8_t)(1 << draw_size(0, 7));
        if (load(manifest, media, changed) == BASIS_OK && loaded->inputs == 3)
            CHECK(strlen(text_of(NULL)) > 0 &&
                  basis_sym_evaluate(loaded, BASIS_SCORES, view_of(zeros(1, 3)), NULL,
                                     zeros(1, 1).at) <= BASIS_INVALID);
    }
}

static void test_malformed_trees(void) {
    static const damage CASES[] = {
        {0, false, 0, "start with SYM1"},
        {4, false, 2, "version"},
        {8, false, 3, "task"},
        {8, false, 2, "typeId"},
        {12, false, 0, "feature count"},
        {16, false, 2, "class count"},
        {20, false, 2, "output count"},
        {208, false, 0, "formula count"},
        {212, false, 129, "frontier"},
        {216, false, 0, "node count"},
        {220, false, 2, "capacity"},
        {232, true, INFINITY, "non-finite"},
        {FIRST_NODE, false, 16, "operator"},
        {FIRST_NODE, false, TREE_SIN, "not a leaf"},
        {FIRST_NODE + 12, false, 3, "feature"},
        {FIRST_NODE + 16, true, 1, "not a constant"},
        {FIRST_NODE + NODE + 4, false, 0, "left child"},
        {FIRST_NODE + NODE + 12, false, 0, "feature"},
        {FIRST_NODE + NODE + 16, true, NAN, "non-finite"},
        {FIRST_NODE + 2 * NODE + 8, false, 2, "right child"},
    };
    payload file = tree_file(0, PRODUCT, 3);
    check_damage(TREE_REGRESSOR, RAW, file, CASES, COUNT_OF(CASES));

    tree_node squares[TREE_MAX_NODES] = {PRODUCT[0]};
    for (int32_t n = 1; n < TREE_MAX_NODES; n++)
        squares[n] = (tree_node){TREE_MUL, n - 1, n - 1, -1, 0};
    CHECK_OK(load(TREE_REGRESSOR, RAW, tree_file(0, squares, 13)));
    CHECK_REFUSED(load(TREE_REGRESSOR, RAW, tree_file(0, squares, 14)), "written out");
    CHECK_REFUSED(load(TREE_REGRESSOR, RAW, tree_file(0, squares, TREE_MAX_NODES)), "written out");

    CHECK_OK(load(TREE_REGRESSOR " params: {maxDepth: 4 terms: many}", RAW, file));
    CHECK_REFUSED(load(TREE_REGRESSOR, FAMILY, file), "mediaType");
    CHECK_REFUSED(load("typeId: wlearn.sym.transformer@2", RAW, file), "typeId");
    CHECK_REFUSED(load(TREE_REGRESSOR FAMILY_PARAMS, RAW, file), "strategy 'tree'");
    CHECK_REFUSED(load(TREE_REGRESSOR " metadata: {nFeatures: 4}", RAW, file), "nFeatures");
    CHECK_REFUSED(load(TREE_REGRESSOR " metadata: {task: transformer}", RAW, file), "task");
    CHECK_REFUSED(load(TREE_REGRESSOR " metadata: {classes: [0 1]}", RAW, file), "classes");
    CHECK_REFUSED(load("typeId: wlearn.sym.classifier@1", RAW, tree_file(2, PRODUCT, 3)),
                  "classes");
    CHECK_REFUSED(load("typeId: wlearn.sym.classifier@1 metadata: {classes: [1 1]}", RAW,
                       tree_file(2, PRODUCT, 3)),
                  "distinct");
}

static void test_malformed_families(void) {
    enum { SECOND = FIRST_TERM + TERM, BIAS = SECOND + TERM };
    static const damage CASES[] = {
        {8, false, 0, "kind"},
        {12, false, 4, "semantics"},
        {12, false, 2, "source"},
        {16, false, INT32_MAX, "feature count"},
        {20, false, 1, "one class"},
        {24, false, 33, "term count"},
        {28, false, 0, "capacity"},
        {32, false, 2, "head count"},
        {36, true, -1, "negative penalty"},
        {44, false, 2, "archive length"},
        {FIRST_TERM, true, 3, "source"},
        {FIRST_TERM, true, 0.5, "source"},
        {FIRST_TERM + 16, true, 10, "operator"},
        {FIRST_TERM + 24, true, 2, "unused"},
        {SECOND + 8, true, 1, "unused"},
        {SECOND + 40, true, 0.1, "float32"},
        {BIAS, true, NAN, "non-finite"},
        {BIAS + 8, true, -1, "negative"},
        {BIAS + 24, true, 9, "complexity"},
        {BIAS + 32, true, 6 + 1e-15, "objective"},
        {BIAS + 40, true, 1.5, "generation"},
    };
    payload file = family_file(3, 0, &NESTED);
    check_damage(NESTED_REGRESSOR, FAMILY, file, CASES, COUNT_OF(CASES));
    CHECK_REFUSED(load(FLAT_REGRESSOR, FAMILY, file), "payload is a wlearn.sym.regressor@3");
    CHECK_REFUSED(load(NESTED_REGRESSOR, RAW, file), "mediaType");
    CHECK_REFUSED(load("typeId: wlearn.sym.regressor@3" FAMILY_METADATA, FAMILY, file),
                  "strategy 'family'");
    CHECK_REFUSED(load("typeId: wlearn.sym.regressor@3" FAMILY_PARAMS, FAMILY, file), "nFeatures");
}

static const payload LEGACY_BYTES = {(uint8_t *)"{ as it was }", 13};

/* The first of two members with one key counts, so the changes go first. */
static basis_status load_legacy(const char *manifest, const char *changes,
                                const char *candidate_changes) {
    basis_sym_document *parsed =
        parse_document("{%s kind: wlearn.sym.pg-family.regressor@1 fitted: true nFeatures: 3 "
                       "archive: [] best: {%s terms: 2 fa: [0 2] fb: [1 2] "
                       "op: [2 4] p0: [9 0.1] p1: [9 0] coef: [0.3 1] bias: 1 loss: 0.5 "
                       "complexity: 99 objective: 7}}",
                       changes, candidate_changes);
    basis_status status = load_with(manifest, LEGACY, LEGACY_BYTES, parsed);
    basis_sym_document_free(parsed);
    return status;
}

static void test_legacy(void) {
    CHECK_OK(load_legacy(TREE_REGRESSOR, "", ""));
    CHECK(loaded->selected.backend == BACKEND_POLYGRAD &&
          same_bytes(sym_saved(loaded), LEGACY_BYTES));
    const family_formula *best = loaded->heads->formulas;
    CHECK(best->valid_loss == 0.5 && best->complexity == 99 && best->terms[0].p0 == 1 &&
          best->terms[1].b == 0);
    CHECK(sym_outputs(loaded, BASIS_SCORES, dense_of((double[]){2, 3, 4}, 1, 3)).at[0] ==
          (float)(1 + 6.0 * 0.3f + sin(4.0 * 0.1f)));
    CHECK_OK(load_legacy(TREE_REGRESSOR " params: {backend: c}", "", ""));
    CHECK(loaded->selected.backend == BACKEND_C);

    CHECK_REFUSED(load_legacy("typeId: wlearn.sym.classifier@1", "", ""), "typeId");
    CHECK_REFUSED(load_legacy("typeId: wlearn.sym.transformer@1", "", ""), "transformer");
    CHECK_REFUSED(load_legacy(TREE_REGRESSOR, "kind: other", ""), "kind");
    CHECK_REFUSED(load_legacy(TREE_REGRESSOR, "fitted: false", ""), "not fitted");
    CHECK_REFUSED(load_legacy(TREE_REGRESSOR, "nFeatures: 2", ""), "source");
    CHECK_REFUSED(load_legacy(TREE_REGRESSOR, "archive: [{terms: 1}]", ""), "terms");
    CHECK_REFUSED(load_legacy(TREE_REGRESSOR,
                              "kind: wlearn.sym.pg-family.classifier@1 classes: [0 1] models: []",
                              ""),
                  "models");
    CHECK_REFUSED(load_legacy(TREE_REGRESSOR, "", "op: [2]"), "op must be a list");
    CHECK_REFUSED(load_legacy(TREE_REGRESSOR, "", "p1: [0 [1]]"), "missing or non-finite");
    CHECK_REFUSED(load_legacy(TREE_REGRESSOR, "", "coef: [1e39 0]"), "overflow");
}

void run_tests(void) {
    test_random_trees();
    test_random_families();
    test_labels_and_scores();
    test_text();
    test_malformed_trees();
    test_malformed_families();
    test_legacy();
    basis_sym_model_free(loaded);
}
