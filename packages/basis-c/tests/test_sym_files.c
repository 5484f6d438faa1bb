/* What the symbolic readers refuse, and legacy files. */
#include "sym_payloads.h"

enum { FIRST_NODE = 256, NODE = 24, FIRST_TERM = 48, TERM = 48 };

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
    CHECK_REFUSED(load("typeId: wlearn.sym.transformer@3", RAW, file), "typeId");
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
    basis_document *parsed =
        parse_document("{%s kind: wlearn.sym.pg-family.regressor@1 fitted: true nFeatures: 3 "
                       "archive: [] best: {%s terms: 2 fa: [0 2] fb: [1 2] "
                       "op: [2 4] p0: [9 0.1] p1: [9 0] coef: [0.3 1] bias: 1 loss: 0.5 "
                       "complexity: 99 objective: 7}}",
                       changes, candidate_changes);
    basis_status status = load_with(manifest, LEGACY, LEGACY_BYTES, parsed);
    basis_document_free(parsed);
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
    test_malformed_trees();
    test_malformed_families();
    test_legacy();
    basis_sym_model_free(loaded);
}
