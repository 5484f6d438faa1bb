/* Each loss's gradients against differences of its deviance. */
#include "losses/loss.h"
#include "support.h"

/* More than one run of rows. */
enum { ROWS = 300 };

static double difference(const loss_kind *loss, size_t outputs, double *scores,
                         const double *targets, size_t r) {
    const double step = 1e-4, own = scores[r];
    scores[r] = own + step;
    double above = loss_deviance(loss, outputs, scores, targets);
    scores[r] = own - step;
    double below = loss_deviance(loss, outputs, scores, targets);
    scores[r] = own;
    return (above - below) / (2 * step);
}

static void test_gradients(const loss_kind *loss, size_t outputs) {
    dense scores = draw_matrix(ROWS, outputs), targets = zeros(ROWS, outputs),
          weights = draw_matrix(ROWS, 1), residuals = zeros(ROWS, outputs),
          curvatures = zeros(ROWS, outputs), means = zeros(ROWS, outputs);
    for (size_t i = 0; i < ROWS; i++)
        AT(targets, i, i % outputs) =
            loss_is_for_labels(loss) ? outputs > 1 || i % 2 : draw_between(0.1, 3);
    loss_gradients(loss, ROWS, outputs, scores.at, targets.at, weights.at, residuals.at,
                   curvatures.at);
    link_means(loss->link, ROWS, outputs, scores.at, means.at);
    double error = 0;
    for (size_t i = 0; i < ROWS; i++)
        for (size_t r = 0; r < outputs; r++) {
            double *own = dense_row(scores, i),
                   first = difference(loss, outputs, own, dense_row(targets, i), r);
            /* The expected curvature is the one at targets that equal the means. */
            own[r] += 1e-4;
            double second = difference(loss, outputs, own, dense_row(means, i), r);
            own[r] -= 2e-4;
            second = (second - difference(loss, outputs, own, dense_row(means, i), r)) / 2e-4;
            own[r] += 1e-4;
            error = worse(error, fabs(AT(residuals, i, r) + weights.at[i] * first));
            /* A robust loss has that of the parabola through the score with the same slope. */
            if (loss_is_robust(loss))
                second = first / (own[r] - AT(targets, i, r));
            error = worse(error, fabs(AT(curvatures, i, r) - weights.at[i] * second));
        }
    CHECK_BELOW(error, loss_is_robust(loss) ? 1e-3 : 1e-4);
}

void run_tests(void) {
    settings set = settings_default(BASIS_REGRESSOR);
    for (size_t choice = 0; choice < param_choice_count(PARAM_LOSS, set.kind); choice++) {
        set.values[PARAM_LOSS] = (double)choice;
        test_gradients(loss_of(&set), 1);
        test_gradients(loss_of(&set), 2);
    }
    test_gradients(&LOGISTIC_LOSS, 1);
    test_gradients(&SOFTMAX_LOSS, 3);
}
