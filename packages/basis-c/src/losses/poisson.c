/* Poisson's deviance μ − y·ln μ, for noise whose variance grows as the mean μ. */
#include "losses/loss.h"

static double deviance(const loss_kind *loss, size_t outputs, const double *scores,
                       const double *targets) {
    (void)loss;
    double sum = 0;
    for (size_t r = 0; r < outputs; r++)
        sum += exp(bounded_score(scores[r])) - targets[r] * scores[r];
    return sum;
}

static void gradients(const loss_kind *loss, size_t count, const double *targets, double *residuals,
                      double *curvatures) {
    (void)loss;
    for (size_t at = 0; at < count; at++) {
        curvatures[at] = residuals[at];
        residuals[at] = targets[at] - residuals[at];
    }
}

const loss_kind POISSON_LOSS = {LINK_LOG, TARGETS_NOT_NEGATIVE,  false, 1,
                                deviance, .gradients = gradients};
