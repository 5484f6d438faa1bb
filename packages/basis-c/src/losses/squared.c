/* The squared error (y − s)²/2, for noise of one size everywhere. */
#include "losses/loss.h"

static double deviance(const loss_kind *loss, size_t outputs, const double *scores,
                       const double *targets) {
    (void)loss;
    double sum = 0;
    for (size_t r = 0; r < outputs; r++)
        sum += (targets[r] - scores[r]) * (targets[r] - scores[r]) / 2;
    return sum;
}

static void gradients(const loss_kind *loss, size_t count, const double *targets, double *residuals,
                      double *curvatures) {
    (void)loss;
    for (size_t at = 0; at < count; at++) {
        curvatures[at] = 1;
        residuals[at] = targets[at] - residuals[at];
    }
}

const loss_kind SQUARED_LOSS = {LINK_IDENTITY, TARGETS_ANY,           true, 0,
                                deviance,      .gradients = gradients};
