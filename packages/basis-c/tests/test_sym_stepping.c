/* Searches driven from outside. */
#include <float.h>

#include "sym_steps.h"

#define FAMILY "strategy: family terms: 3 population: 12 "
#define TREE "population: 8 generations: 3 "

static void check_bad_accepts(basis_sym_search *search, uint32_t batch, dense results) {
    size_t count = results.rows * results.cols;
    CHECK_REFUSED(accept_all(search, batch + 1, results), "pending batch");
    CHECK_REFUSED(basis_sym_search_accept(search, batch, results.at, count - 1), "results");
    CHECK_REFUSED(basis_sym_search_score(search, NULL, results.at, count + 1), "results");
    double *last = &results.at[count - 1], kept = *last;
    *last = NAN;
    CHECK_REFUSED(accept_all(search, batch, results), "finite");
    *last = -1;
    CHECK_REFUSED(accept_all(search, batch, results), "negative");
    *last = kept / 2 + 1e-3;
    CHECK_REFUSED(accept_all(search, batch, results), "no rows are held out");
    *last = kept;
    if (results.cols > 2) {
        kept = last[-3];
        last[-3] = 0.1;
        CHECK_REFUSED(accept_all(search, batch, results), "float32");
        last[-3] = kept;
    }
}

static void test_stepping_equals_fitting(basis_kind kind, const char *params, table rows) {
    basis_sym_search *search = open_search(kind, params, rows);
    basis_sym_model *model, *again;
    CHECK_REFUSED(basis_sym_search_accept(search, 0, NULL, 0), "no batch");
    double progress = 0;
    for (uint32_t batch, previous = 0; (batch = next_batch(search)); previous = batch) {
        CHECK(batch != previous && next_batch(search) == batch);
        CHECK(fact(search, "progress") >= progress && (progress = fact(search, "progress")) <= 1);
        CHECK_REFUSED(basis_sym_search_finish(search, &model), "not ended");
        dense results = built_in_scores(search);
        CHECK_BELOW(largest_difference(built_in_scores(search), results), 0);
        check_bad_accepts(search, batch, results);
        CHECK_OK(accept_all(search, batch, results));
        CHECK_REFUSED(accept_all(search, batch, results), "no batch");
    }
    CHECK(next_batch(search) == 0 && fact(search, "progress") == 1);
    CHECK_OK(basis_sym_search_finish(search, &model));
    CHECK_REFUSED(basis_sym_search_finish(search, &again), "already");
    basis_sym_search_free(search);
    CHECK(same_bytes(sym_saved(model), sym_fitted_bytes(kind, params, rows, 2)));
    basis_sym_model_free(model);
}

static dense inputs_by_row(const basis_sym_search *search) {
    array inputs = array_of(search, BASIS_SYM_INPUTS);
    dense x = zeros(inputs.count / 3, 3);
    dense_assign(x, (strided){inputs.at, 1, x.rows});
    return x;
}

static double plain_loss(size_t loss, double value, double target) {
    double error = fabs(value - target), p = 1 / (1 + exp(-fmin(fmax(value, -60), 60))),
           q = 1 / (1 + exp(fmin(fmax(value, -60), 60)));
    const double losses[] = {error * error, error,
                             error < 0.1 ? error * error / 2 : 0.1 * error - 0.005,
                             -target * log(p) - (1 - target) * log(q)};
    return losses[loss];
}

static void test_tree_scorer(size_t loss, table rows) {
    char params[128];
    snprintf(params, sizeof params, TREE "validationFraction: 0.25 loss: %s %s",
             SYM_LOSS_NAMES[loss], loss == SYM_LOSS_HUBER ? "huberDelta: 0.1" : "");
    basis_sym_search *search = open_search(BASIS_REGRESSOR, params, rows);
    CHECK(next_batch(search));
    dense x = inputs_by_row(search), results = built_in_scores(search),
          expected = zeros(results.rows, 2);
    const double *values = array_of(search, BASIS_SYM_CANDIDATES).at,
                 *sizes = array_of(search, BASIS_SYM_SIZES).at;
    const double *y = array_of(search, BASIS_SYM_TARGETS).at,
                 *weights = array_of(search, BASIS_SYM_WEIGHTS).at;
    size_t train_rows = (size_t)fact(search, "train_rows");
    CHECK(train_rows == x.rows - x.rows / 4);
    for (size_t c = 0; c < results.rows; c++) {
        tree_node nodes[TREE_MAX_NODES];
        for (size_t n = 0; n < (size_t)sizes[c]; n++, values += 5)
            nodes[n] = (tree_node){(int32_t)values[0], (int32_t)values[1], (int32_t)values[2],
                                   (int32_t)values[3], values[4]};
        for (size_t i = 0; i < x.rows; i++)
            AT(expected, c, i >= train_rows) +=
                weights[i] *
                plain_loss(loss, plain_tree(nodes, (size_t)sizes[c] - 1, dense_row(x, i)), y[i]);
    }
    for (size_t i = 0; i < 2 * results.rows; i++)
        CHECK_BELOW(fabs(results.at[i] - expected.at[i]), 1e-12 * expected.at[i]);
    basis_sym_search_free(search);
}

/* As a device would: centre [terms, y], factor it by Gram–Schmidt, and leave the solve to C. */
static void plain_factor(const basis_sym_search *search, const family_formula *formula,
                         double *means) {
    dense x = inputs_by_row(search), a = zeros(x.rows, 4), r = dense_of(means + 4, 4, 4);
    const double *weights = array_of(search, BASIS_SYM_WEIGHTS).at,
                 *y = array_of(search, BASIS_SYM_TARGETS).at;
    for (size_t i = 0; i < x.rows; i++) {
        plain_terms(formula, dense_row(x, i), 3, dense_row(a, i));
        AT(a, i, 3) = y[i];
        for (size_t j = 0; j < 4; j++)
            means[j] += weights[i] * AT(a, i, j);
    }
    for (size_t i = 0; i < 4 * x.rows; i++)
        a.at[i] = (a.at[i] - means[i % 4]) * sqrt(weights[i / 4]);
    for (size_t j = 0; j < 4; j++)
        for (size_t k = j; k < 4; k++) {
            double product = 0;
            for (size_t i = 0; i < x.rows; i++)
                product += AT(a, i, j) * AT(a, i, k);
            double share = AT(r, j, k) = k == j ? sqrt(product) : product;
            for (size_t i = 0; i < x.rows && share != 0; i++)
                AT(a, i, k) = k == j ? AT(a, i, j) / share : AT(a, i, k) - share * AT(a, i, j);
        }
}

static void test_outside_family_scorer(table rows) {
    basis_sym_search *search =
        open_search(BASIS_REGRESSOR, FAMILY "backend: polygrad generations: 2 ridge: 0.01", rows);
    bool standardised = true;
    for (uint32_t batch; (batch = next_batch(search));) {
        dense expected = built_in_scores(search),
              results = dense_of(scratch_copy(test_job, expected.at, expected.rows * 6),
                                 expected.rows, 6);
        dense factors = zeros(results.rows, 20);
        for (size_t c = 0; c < results.rows; c++) {
            family_formula formula = candidate_of(search, c);
            plain_factor(search, &formula, dense_row(factors, c));
            memset(dense_row(results, c), 0, 4 * sizeof(double));
        }
        CHECK_REFUSED(basis_sym_search_solve(search, factors.at, 19, results.at, results.rows * 6),
                      "factors");
        CHECK_OK(basis_sym_search_solve(search, factors.at, results.rows * 20, results.at,
                                        results.rows * 6));
        CHECK_BELOW(largest_difference(results, expected), 1e-6);
        standardised = fact(search, "standardised") != 0;
        CHECK(standardised != (array_of(search, BASIS_SYM_TARGETS).at[0] == (float)rows.y.at[0]));
        CHECK_OK(accept_all(search, batch, results));
    }
    basis_sym_model *model;
    CHECK_OK(basis_sym_search_finish(search, &model));
    CHECK(!standardised && model->selected.backend == BACKEND_POLYGRAD);
    basis_sym_model_free(model);
    basis_sym_search_free(search);
}

static void test_nothing_usable(const char *params, table rows) {
    basis_sym_search *search = open_search(BASIS_REGRESSOR, params, rows);
    uint32_t batch;
    basis_status status;
    while ((status = basis_sym_search_propose(search, NULL, &batch)) == BASIS_OK && batch) {
        dense results = built_in_scores(search);
        for (size_t c = 0; c < results.rows; c++)
            AT(results, c, results.cols - 2) = AT(results, c, results.cols - 1) = DBL_MAX;
        CHECK_OK(accept_all(search, batch, results));
    }
    CHECK_REFUSED(status, "no formula");
    CHECK_REFUSED(basis_sym_search_propose(search, NULL, &batch), "only be freed");
    basis_sym_search_free(search);
}

static int cancel_midway(void *context, const char *stage, double fraction) {
    CHECK(fraction < 1);
    return strcmp(stage, "searching") == 0 && ++*(int *)context == 2;
}

static void test_cancelling(const char *params, table rows) {
    basis_document *given = parse_document("{%s generations: 100000 earlyStopRounds: 0}", params);
    basis_sym_model *model;
    int calls = 0;
    CHECK(basis_sym_fit(BASIS_REGRESSOR, given, data_of(rows),
                        &(basis_run){2, cancel_midway, &calls}, &model) == BASIS_CANCELLED);
    CHECK(!model && calls == 2);
    basis_document_free(given);
}

void run_tests(void) {
    table rows = draw_law(48, 0.2), labelled = {rows.x, zeros(48, 1), {0}},
          shares = {rows.x, zeros(48, 1), zeros(48, 1)};
    for (size_t i = 0; i < 48; i++) {
        labelled.y.at[i] = (rows.y.at[i] > -1) + (rows.y.at[i] > 1);
        shares.y.at[i] = 1 / (1 + exp(rows.y.at[i]));
        shares.weights.at[i] = draw_between(0.5, 2);
    }
    test_stepping_equals_fitting(BASIS_REGRESSOR,
                                 FAMILY "generations: 2 batchSize: 5 polishPasses: 1", rows);
    test_stepping_equals_fitting(BASIS_CLASSIFIER, FAMILY "generations: 2", labelled);
    test_stepping_equals_fitting(BASIS_CLASSIFIER, TREE, labelled);
    test_stepping_equals_fitting(BASIS_TRANSFORMER, TREE "topK: 3", rows);
    for (size_t loss = 0; loss < 4; loss++)
        test_tree_scorer(loss, shares);
    test_outside_family_scorer(shares);
    test_nothing_usable(FAMILY "generations: 2", rows);
    test_nothing_usable(TREE, rows);
    test_cancelling(FAMILY, rows);
    test_cancelling("", rows);
}
