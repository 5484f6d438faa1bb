/* The gamma deviance y/μ + ln μ, for noise whose size grows as the mean μ. */
#include "losses/loss.h"

static double deviance(const loss_kind *loss, size_t outputs, const double *scores,
                       const double *targets) {
    (void)loss;
    double sum = 0;
    for (size_t r = 0; r < outputs; r++)
        sum += targets[r] / exp(bounded_score(scores[r])) + scores[r];
    return sum;
}

static void gradients(const loss_kind *loss, size_t count, const double *targets, double *residuals,
                      double *curvatures) {
    (void)loss;
    for (size_t at = 0; at < count; at++) {
        curvatures[at] = 1;
        residuals[at] = targets[at] / residuals[at] - 1;
    }
}

const loss_kind GAMMA_LOSS = {LINK_LOG, TARGETS_POSITIVE, false,
                              2,        deviance,         .gradients = gradients};
