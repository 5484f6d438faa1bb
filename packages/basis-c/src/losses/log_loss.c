/* The log loss −Σ y·ln p of labels, whose targets are 0/1 indicators. Two classes have one score,
 * and more classes have one each. */
#include "base/numbers.h"
#include "losses/loss.h"

static double logistic_deviance(const loss_kind *loss, size_t outputs, const double *scores,
                                const double *targets) {
    (void)loss, (void)outputs;
    return fmax(*scores, 0) + log1p(exp(-fabs(*scores))) - *targets * *scores;
}

static double softmax_deviance(const loss_kind *loss, size_t outputs, const double *scores,
                               const double *targets) {
    (void)loss;
    double largest = scores[largest_position(scores, outputs)], total = 0, sum = 0;
    for (size_t r = 0; r < outputs; r++) {
        total += exp(scores[r] - largest);
        sum += targets[r] * (largest - scores[r]);
    }
    return sum + log(total);
}

static void gradients(const loss_kind *loss, size_t count, const double *targets, double *residuals,
                      double *curvatures) {
    (void)loss;
    for (size_t at = 0; at < count; at++) {
        curvatures[at] = residuals[at] * (1 - residuals[at]);
        residuals[at] = targets[at] - residuals[at];
    }
}

const loss_kind LOGISTIC_LOSS = {LINK_LOGIT, TARGETS_LABELS,    false,
                                 0,          logistic_deviance, .gradients = gradients};
const loss_kind SOFTMAX_LOSS = {LINK_SOFTMAX,     TARGETS_LABELS,        false, 0,
                                softmax_deviance, .gradients = gradients};
