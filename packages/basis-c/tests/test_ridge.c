/* Every ridge route against an SVD of the model's own features. */
#include "model/model.h"
#include "oracle.h"
#include "solvers/ridge.h"

static const char *const MAPS[] = {
    "method=rff n_components=25 gamma=0.05",
    "method=elm n_components=23 scale=0.5",
    "method=rvfl n_components=13 scale=1.0 activation=relu",
    "method=nystrom n_components=21 gamma=0.2",
    "method=nystrom n_components=21 gamma=0.1 kernel=matern32",
};

static double error_against_svd(const char *map, double alpha, const char *more, table rows) {
    char params[200];
    snprintf(params, sizeof params, "%s alpha=%.1e %s", map, alpha, more);
    basis_model *model = fit(BASIS_REGRESSOR, params, rows, 0);
    dense queries = draw_matrix(20, rows.x.cols);
    table features = {evaluate(model, BASIS_FEATURES, rows.x), rows.y, rows.weights};
    dense wanted = oracle_ridge(features, alpha, evaluate(model, BASIS_FEATURES, queries));
    double error = largest_difference(evaluate(model, BASIS_SCORES, queries), wanted);
    basis_model_free(model);
    return error;
}

static void test_against_svd(const char *map, double alpha) {
    table rows = draw_table(300, 3, 2, false);
    CHECK_BELOW(error_against_svd(map, alpha, "", rows), 1e-8);
    CHECK_BELOW(error_against_svd(map, alpha, "precision=float32", rows), 2e-3);

    table weighted = rows;
    weighted.weights = zeros(300, 1);
    for (size_t i = 0; i < 300; i++)
        weighted.weights.at[i] = i % 100 == 70 ? 1e8 : 1;
    CHECK_BELOW(error_against_svd(map, alpha, "", weighted), 1e-7);

    /* Nine distinct rows, with targets that disagree, leave most directions unseen. */
    table repeated = draw_table(90, 3, 1, false);
    for (size_t i = 9 * 3; i < 90 * 3; i++)
        repeated.x.at[i] = repeated.x.at[i - 9 * 3];
    CHECK_BELOW(error_against_svd(map, alpha, "", repeated), 1e-7);

    /* Two units in the last place of 1e12. */
    for (size_t i = 0; i < 600; i++)
        rows.y.at[i] += 1e12;
    CHECK_BELOW(error_against_svd(map, alpha, "", rows), 2.5e-4);
}

static void test_rows_in_parts(void) {
    CHECK_BELOW(error_against_svd("method=rff n_components=7 gamma=0.1", 1, "",
                                  draw_table(9001, 3, 1, false)),
                1e-12);
    CHECK_BELOW(error_against_svd("method=rff n_components=12 gamma=0.01", 1e-11, "",
                                  draw_table(9001, 1, 1, false)),
                1e-6);
}

static summary_form route_of(const char *params, table rows) {
    basis_model *model = fit(BASIS_REGRESSOR, params, rows, 0);
    dataset opened;
    summary sums = {0};
    dataset_open(test_job, data_of(rows), &opened);
    ridge_fit(test_job, sole_member(model)->map, &opened, model->resolved.values[PARAM_ALPHA],
              false, &sums, &sole_member(model)->layer);
    summary_form form = sums.form;
    summary_free(&sums);
    basis_model_free(model);
    return form;
}

static void test_route_follows_conditioning(void) {
    table rows = draw_table(500, 2, 1, false);
    CHECK(route_of("method=rff n_components=60 gamma=0.1 alpha=1.0", rows) == SUMMARY_GRAM);
    CHECK(route_of("method=rff n_components=60 gamma=0.1 alpha=1e-12", rows) == SUMMARY_TRIANGLE);
}

/* Too wide for the SVD oracle, but a stable stream takes the QR route to the same answer. */
static void test_float32_products_are_refined(void) {
    const char *text = "method=rff n_components=264 gamma=0.1 alpha=1.0";
    table rows = draw_table(2200, 16, 1, false);
    basis_document *params = parse_params(text);
    basis_model *model = fit(BASIS_REGRESSOR, text, rows, 0), *empty, *filled, *solved;
    CHECK_OK(basis_stream_start(BASIS_REGRESSOR, params, data_of(table_rows(rows, 0, 1)), NULL, 0,
                                BASIS_STREAM_STABLE, NULL, &empty));
    CHECK_OK(basis_stream_add(empty, data_of(rows), NULL, &filled));
    CHECK_OK(basis_stream_solve(filled, NULL, &solved));
    CHECK_BELOW(largest_difference(coefficients(model), coefficients(solved)), 1e-11);

    /* The Gram matrix itself shows float32's rounding, so that route did run. */
    dataset opened;
    summary sums = {0}, exact = summary_new(test_job, SUMMARY_GRAM, 264, 1);
    dataset_open(test_job, data_of(rows), &opened);
    ridge_fit(test_job, sole_member(model)->map, &opened, 1, false, &sums,
              &sole_member(model)->layer);
    summary_add_rows(test_job, &exact, sole_member(model)->map, ALL_FLOAT64, &opened, 0, 2200);
    double rounding = largest_difference(dense_block(sums.moments, 0, 0, 1, 265),
                                         dense_block(exact.moments, 0, 0, 1, 265));
    CHECK(rounding > 1e-9 && rounding < 1e-4);
    summary_free(&sums);
    summary_free(&exact);
    basis_document_free(params);
    basis_model_free(model);
    basis_model_free(empty);
    basis_model_free(filled);
    basis_model_free(solved);
}

static void test_left_out_errors(const char *params, double max_roundoff) {
    table rows = draw_table(40, 2, 1, false);
    rows.weights = zeros(40, 1);
    for (size_t i = 0; i < 40; i++)
        rows.weights.at[i] = draw_between(0.5, 3);
    basis_model *model = fit(BASIS_REGRESSOR, params, rows, 0);
    dataset opened;
    summary sums = {0};
    dataset_open(test_job, data_of(rows), &opened);
    ridge_system system =
        ridge_prepare(test_job, sole_member(model)->map, &opened, 0.01, max_roundoff, &sums);
    dense errors = zeros(40, 1);
    ridge_left_out_errors(test_job, &system, &opened, errors.at);
    table features = {evaluate(model, BASIS_FEATURES, rows.x), rows.y, rows.weights};
    dense last = oracle_ridge(table_rows(features, 0, 39), 0.01, table_rows(features, 39, 1).x);
    CHECK_BELOW(fabs(errors.at[39] - (last.at[0] - rows.y.at[39])), 1e-7);
    summary_free(&sums);
    basis_model_free(model);
}

void run_tests(void) {
    static const double ALPHAS[] = {10, 1e-3, 1e-7, 1e-12, 0};
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        for (size_t a = 0; a < COUNT_OF(ALPHAS); a++)
            test_against_svd(MAPS[i], ALPHAS[a]);
        char params[100];
        snprintf(params, sizeof params, "%s alpha=0.01", MAPS[i]);
        test_left_out_errors(params, 1e-3);
        test_left_out_errors(params, 0);
    }
    test_rows_in_parts();
    test_float32_products_are_refined();
    test_route_follows_conditioning();
}
