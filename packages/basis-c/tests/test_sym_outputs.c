/* Values, labels, scores and text of loaded formulas. */
#include "sym_payloads.h"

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

static void test_many_rows(void) {
    dense x = draw_matrix(60001, 3), result = zeros(x.rows, 1), expected = zeros(x.rows, 1);
    CHECK_OK(load(NESTED_REGRESSOR, FAMILY, family_file(3, 0, &NESTED)));
    CHECK_OK(basis_sym_evaluate(loaded, BASIS_SCORES, view_of(x), &(basis_run){.threads = 3},
                                result.at));
    for (size_t i = 0; i < x.rows; i++)
        expected.at[i] = to_float32(plain_sum(&NESTED, dense_row(x, i), 3));
    CHECK_BELOW(largest_difference(result, expected), 0);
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
    CHECK(strcmp(text_of(NULL), "-2.5*x0") == 0);
    CHECK(strcmp(text_of("mass_2 b c"), "-2.5*mass_2") == 0);
    CHECK(strcmp(text_of("\"a) + %s\\\n\" b c"), "-2.5*\"a) + %s\\\\\\u000a\"") == 0);
    CHECK(strcmp(text_of("\"2\" b c"), "-2.5*\"2\"") == 0);
    CHECK(strstr(text_of("a b"), "2 column names for 3"));
    CHECK(strstr(text_of("a b 3"), "not text"));
    char *json;
    CHECK_REFUSED(basis_sym_formula(loaded, 1, BASIS_SYM_FORMAT_JSON, NULL, &json), "from 0 to 0");

    CHECK_OK(load(NESTED_REGRESSOR, FAMILY, family_file(3, 0, &NESTED)));
    CHECK(strcmp(text_of("t0 sin c"), "t0 = \"t0\"*\"sin\"; 2*t0 - 3*sin(0.5*t0 - 1)") == 0);
}

void run_tests(void) {
    test_random_trees();
    test_random_families();
    test_many_rows();
    test_labels_and_scores();
    test_text();
    basis_sym_model_free(loaded);
}
