/* Maps against their formulas and the published check values of their random streams. */
#include "model/model.h"
#include "support.h"

static void test_random_stream(void) {
    random_stream stream = {42};
    CHECK(random_raw(&stream) == 0xBDD732262FEB6E95u && random_raw(&stream) == 0x28EFE333B266F103u);
    CHECK(random_uniform(&(random_stream){42}) == 0.7415648787718234);
    CHECK_BELOW(fabs(random_normal(&(random_stream){42}) - 0.41471975043153037), 1e-15);
}

static table check_rows(size_t count) {
    table rows = {zeros(count, 2), zeros(count, 1), {0}};
    for (size_t i = 0; i < count; i++) {
        AT(rows.x, i, 0) = (double)i;
        AT(rows.x, i, 1) = (double)(i * i % 7);
        rows.y.at[i] = (double)(i % 5);
    }
    return rows;
}

static void test_landmarks(void) {
    static const double ROWS[] = {65, 66, 14, 59};
    basis_model *model =
        fit(BASIS_TRANSFORMER, "method=nystrom n_components=4 gamma=0.1", check_rows(70), 0);
    for (size_t unit = 0; unit < 4; unit++)
        CHECK(AT(sole_member(model)->map->table, unit, 0) == ROWS[unit]);
    basis_model_free(model);
}

static void test_swim_pairs(size_t count, const size_t *pairs) {
    table rows = check_rows(count);
    basis_model *model =
        fit(BASIS_TRANSFORMER, "method=elm sampling=swim n_components=4 scale=1.0", rows, 0);
    dense features = evaluate(model, BASIS_FEATURES, rows.x);
    for (size_t unit = 0; unit < 4; unit++) {
        CHECK_BELOW(fabs(AT(features, pairs[2 * unit], unit) + 0.5), 1e-13);
        CHECK_BELOW(fabs(AT(features, pairs[2 * unit + 1], unit) - 0.5), 1e-13);
    }
    basis_model_free(model);
}

static double cosine_feature(double t) {
    return sqrt(2 / 29.0) * cos(t);
}

static double relu(double t) {
    return fmax(t, 0);
}

static double sigmoid(double t) {
    return 1 / (1 + exp(-t));
}

static void test_units(const char *params, double (*activation)(double)) {
    table rows = draw_table(draw_size(90, 110), draw_size(1, 40), 1, false);
    basis_model *model = fit(BASIS_TRANSFORMER, params, rows, 0);
    dense units = sole_member(model)->map->table,
          wanted = zeros(rows.x.rows, sole_member(model)->map->width);
    for (size_t i = 0; i < wanted.rows; i++)
        for (size_t j = 0; j < wanted.cols; j++) {
            double t = j < units.rows ? AT(units, j, rows.x.cols) : 0;
            for (size_t c = 0; c < rows.x.cols && j < units.rows; c++)
                t += AT(units, j, c) * AT(rows.x, i, c);
            AT(wanted, i, j) = j < units.rows ? activation(t) : AT(rows.x, i, j - units.rows);
        }
    CHECK_BELOW(largest_difference(evaluate(model, BASIS_FEATURES, rows.x), wanted), 1e-13);
    basis_model_free(model);
}

static double kernel_value(size_t kernel, const double *a, const double *b) {
    double squared = 0, absolute = 0, gamma = 0.3;
    for (size_t c = 0; c < 3; c++) {
        squared += (a[c] - b[c]) * (a[c] - b[c]);
        absolute += fabs(a[c] - b[c]);
    }
    double s = sqrt(6 * gamma * squared);
    return kernel == 0   ? exp(-gamma * squared)
           : kernel == 1 ? (1 + s) * exp(-s)
                         : exp(-gamma * absolute);
}

/* With every row a landmark, the features' inner products are the kernel. */
static void test_nystrom(size_t kernel, bool duplicates) {
    char params[100];
    snprintf(params, sizeof params, "method=nystrom n_components=99 gamma=0.3 kernel=%s",
             PARAM_RULES[PARAM_KERNEL].choices[kernel]);
    table rows = draw_table(61, 3, 1, false);
    for (size_t i = 0; i < 61 * 3; i++)
        rows.x.at[i] = duplicates && i >= 90 ? rows.x.at[i - 90] : rows.x.at[i] + 1.7e9;
    basis_model *model = fit(BASIS_TRANSFORMER, params, rows, 0);
    dense z = evaluate(model, BASIS_FEATURES, rows.x);
    double error = 0;
    for (size_t a = 0; a < 61; a++)
        for (size_t b = 0; b < 61; b++) {
            double product = 0;
            for (size_t j = 0; j < z.cols; j++)
                product += AT(z, a, j) * AT(z, b, j);
            error = worse(error, fabs(product - kernel_value(kernel, dense_row(rows.x, a),
                                                             dense_row(rows.x, b))));
        }
    CHECK_BELOW(error, 1e-10);
    basis_model_free(model);
}

static void test_gradients(const char *params) {
    basis_model *model = fit(BASIS_REGRESSOR, params, draw_table(80, 3, 2, false), 0);
    dense x = draw_matrix(1, 3), gradient = evaluate(model, BASIS_GRADIENTS, x);
    for (size_t j = 0; j < 3; j++) {
        x.at[j] += 1e-6;
        dense above = evaluate(model, BASIS_SCORES, x);
        x.at[j] -= 2e-6;
        dense below = evaluate(model, BASIS_SCORES, x);
        x.at[j] += 1e-6;
        for (size_t r = 0; r < 2; r++)
            CHECK_BELOW(fabs((above.at[r] - below.at[r]) / 2e-6 - gradient.at[r * 3 + j]), 1e-5);
    }
    basis_model_free(model);
}

void run_tests(void) {
    test_random_stream();
    test_landmarks();
    test_swim_pairs(10, (size_t[]){6, 8, 1, 8, 3, 1, 3, 6});
    test_swim_pairs(70, (size_t[]){30, 48, 55, 36, 13, 17, 39, 56});
    test_units("method=rff n_components=29 gamma=0.2", cosine_feature);
    test_units("method=elm n_components=50 scale=2.0", tanh);
    test_units("method=elm n_components=1 scale=2.0 activation=sigmoid", sigmoid);
    test_units("method=rvfl n_components=13 scale=1.0 activation=relu", relu);
    for (size_t kernel = 0; kernel < 3; kernel++) {
        test_nystrom(kernel, false);
        test_nystrom(kernel, true);
    }
    static const char *const MODELS[] = {
        "method=rff n_components=20 gamma=0.3 alpha=0.1",
        "method=elm n_components=20 scale=1.0 alpha=0.1",
        "method=elm n_components=20 scale=1.0 alpha=0.1 activation=sigmoid",
        "method=rvfl n_components=20 scale=1.0 alpha=0.1 activation=relu",
        "method=nystrom n_components=20 gamma=0.3 alpha=0.1",
        "method=nystrom n_components=20 gamma=0.3 alpha=0.1 kernel=matern32",
        "method=nystrom n_components=20 gamma=0.3 alpha=0.1 kernel=laplace",
        "kernel=matern32",
        "kernel=laplace",
        "method=rvfl",
    };
    for (size_t i = 0; i < COUNT_OF(MODELS); i++)
        test_gradients(MODELS[i]);
}
