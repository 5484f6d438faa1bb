/* Tweedie's deviance μ^(2−p)/(2 − p) − y·μ^(1−p)/(1 − p), for 1 < p < 2. Such a y is the sum of a
 * Poisson number of gamma amounts, so it is often exactly 0, and its variance grows as μ^p. */
#include "losses/loss.h"

static double deviance(const loss_kind *loss, size_t outputs, const double *scores,
                       const double *targets) {
    double sum = 0, p = loss->power;
    for (size_t r = 0; r < outputs; r++) {
        double score = bounded_score(scores[r]);
        sum += exp((1 - p) * score) * (exp(score) / (2 - p) - targets[r] / (1 - p));
    }
    return sum;
}

static void gradients(const loss_kind *loss, size_t count, const double *targets, double *residuals,
                      double *curvatures) {
    for (size_t at = 0; at < count; at++) {
        double mean = residuals[at], factor = pow(mean, 1 - loss->power);
        curvatures[at] = factor * mean;
        residuals[at] = factor * (targets[at] - mean);
    }
}

/* A fit replaces the power with one that suits its rows. */
const loss_kind TWEEDIE_LOSS = {LINK_LOG, TARGETS_NOT_NEGATIVE,  false, 1.5,
                                deviance, .gradients = gradients};
