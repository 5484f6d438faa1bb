/* The logistic fit against the definition of its minimum. */
#include "model/model.h"
#include "support.h"

/* The largest entry of the gradient of Σω·loss + α/2·‖C‖². */
static double gradient_at_fit(const basis_model *model, table rows, double alpha) {
    dense features = evaluate(model, BASIS_FEATURES, rows.x), slopes = coefficients(model);
    dense scores = evaluate(model, BASIS_SCORES, rows.x),
          gradient = zeros(slopes.rows, slopes.cols);
    for (size_t i = 0; i < scores.rows; i++) {
        long double total = 0, weight = rows.weights.at ? rows.weights.at[i] : 1;
        for (size_t c = 0; c < scores.cols; c++)
            total += expl(AT(scores, i, c));
        for (size_t c = 0; c < scores.cols; c++) {
            long double error = expl(AT(scores, i, c)) / total - (rows.y.at[i] == (double)c);
            for (size_t j = 0; j < slopes.rows; j++)
                AT(gradient, j, c) +=
                    (double)(weight * error * (j < features.cols ? AT(features, i, j) : 1));
        }
    }
    for (size_t i = 0; i < features.cols * slopes.cols; i++)
        gradient.at[i] += alpha * slopes.at[i];
    return largest_difference(gradient, zeros(slopes.rows, slopes.cols));
}

static void test_reaches_minimum(const char *map, size_t classes, double heaviest) {
    char params[200];
    snprintf(params, sizeof params, "%s readout=logistic alpha=0.1", map);
    table rows = draw_table(700, 3, classes, true);
    rows.weights = zeros(700, 1);
    for (size_t i = 0; i < 700; i++)
        rows.weights.at[i] = i == 5 ? heaviest : 1;
    basis_model *model = fit(BASIS_CLASSIFIER, params, rows, 0);
    CHECK(model->convergence.converged);
    CHECK_BELOW(model->convergence.iterations, 100);
    CHECK_BELOW(gradient_at_fit(model, rows, 0.1), heaviest > 1 ? 1e-2 : 700 * 1e-6);
    basis_model_free(model);
}

static void test_early_stop_is_reported(void) {
    basis_model *model = fit(BASIS_CLASSIFIER,
                             "method=rff n_components=20 gamma=0.5 readout=logistic alpha=1e-3 "
                             "max_iter=2",
                             draw_table(100, 2, 3, true), 0);
    CHECK(!model->convergence.converged && model->convergence.iterations == 2);
    CHECK(dense_is_finite(coefficients(model)));
    basis_model_free(model);
}

void run_tests(void) {
    static const char *const MAPS[] = {
        "method=rff n_components=30 gamma=0.3",
        "method=rvfl n_components=17 scale=3.0 activation=relu",
        "method=nystrom n_components=25 gamma=0.3",
        "method=nystrom n_components=40 gamma=1e-3",
        "method=nystrom n_components=25 gamma=0.3 kernel=laplace",
    };
    for (size_t i = 0; i < COUNT_OF(MAPS); i++)
        for (size_t classes = 2; classes <= 5; classes += 3) {
            test_reaches_minimum(MAPS[i], classes, 1);
            test_reaches_minimum(MAPS[i], classes, 1e8);
        }
    test_early_stop_is_reported();
}
