#include "solvers/loss.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "solvers/readout.h"

/* Targets have a mean of 1 under a log link, so these scores are far beyond any that matter. */
static double mean_at(double score) {
    return exp(score > 40 ? 40 : score < -40 ? -40 : score);
}

void loss_slopes(loss_kind kind, size_t outputs, const double *scores, const double *targets,
                 double *residuals, double *curvatures) {
    double others;
    if (kind == LOSS_SOFTMAX)
        softmax(memcpy(curvatures, scores, outputs * sizeof *scores), outputs, &others);
    for (size_t r = 0; r < outputs; r++) {
        double mean = kind == LOSS_SQUARED   ? scores[r]
                      : kind == LOSS_SOFTMAX ? curvatures[r]
                                             : mean_at(scores[r]);
        if (kind == LOSS_LOGISTIC)
            mean /= 1 + mean;
        residuals[r] = kind == LOSS_GAMMA ? targets[r] / mean - 1 : targets[r] - mean;
        curvatures[r] = loss_is_for_labels(kind) ? mean * (1 - mean)
                        : kind == LOSS_POISSON   ? mean
                                                 : 1;
    }
}

static double softmax_loss(size_t outputs, const double *scores, const double *targets) {
    double largest = scores[largest_position(scores, outputs)], total = 0, loss = 0;
    for (size_t r = 0; r < outputs; r++) {
        total += exp(scores[r] - largest);
        loss += targets[r] * (largest - scores[r]);
    }
    return loss + log(total);
}

double loss_value(loss_kind kind, size_t outputs, const double *scores, const double *targets) {
    if (kind == LOSS_SOFTMAX)
        return softmax_loss(outputs, scores, targets);
    double loss = 0;
    for (size_t r = 0; r < outputs; r++) {
        double s = scores[r], y = targets[r];
        loss += kind == LOSS_SQUARED   ? (y - s) * (y - s) / 2
                : kind == LOSS_POISSON ? mean_at(s) - y * s
                : kind == LOSS_GAMMA   ? y / mean_at(s) + s
                                       : fmax(s, 0) + log1p(exp(-fabs(s))) - y * s;
    }
    return loss;
}

double loss_score_of(loss_kind kind, double mean) {
    return kind == LOSS_SQUARED ? mean : log(kind == LOSS_LOGISTIC ? mean / (1 - mean) : mean);
}
