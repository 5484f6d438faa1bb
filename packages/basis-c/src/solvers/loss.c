#include "solvers/loss.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "solvers/readout.h"

/* Targets have a mean of 1 under a log link, so these scores are far beyond any that matter. */
static double bounded(double score) {
    return score > 40 ? 40 : score < -40 ? -40 : score;
}

static double mean_at(double score) {
    return exp(bounded(score));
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

static void find_means(loss_kind kind, size_t rows, size_t outputs, const double *scores,
                       double *means) {
    size_t count = rows * outputs;
    for (size_t at = 0; at < count && kind != LOSS_SOFTMAX; at++)
        means[at] = bounded(scores[at]);
    for (size_t first = 0; first < count && kind == LOSS_SOFTMAX; first += outputs) {
        double largest = scores[first];
        for (size_t at = first + 1; at < first + outputs; at++)
            largest = scores[at] > largest ? scores[at] : largest;
        for (size_t at = first; at < first + outputs; at++)
            means[at] = scores[at] - largest;
    }
    kernels_f64()->apply(kind == LOSS_LOGISTIC ? CURVE_SIGMOID : CURVE_DECAY, -1, means, count);
    for (size_t first = 0; first < count && kind == LOSS_SOFTMAX; first += outputs) {
        double total = 0;
        for (size_t at = first; at < first + outputs; at++)
            total += means[at];
        total = 1 / total;
        for (size_t at = first; at < first + outputs; at++)
            means[at] *= total;
    }
}

static inline void weigh_slopes(loss_kind kind, size_t rows, size_t outputs, const double *means,
                                const double *targets, const double *weights, double *residuals,
                                double *curvatures) {
    for (size_t i = 0; i < rows; i++)
        for (size_t at = i * outputs; at < (i + 1) * outputs; at++) {
            double mean = means[at], weight = weights[i];
            residuals[at] =
                weight * (kind == LOSS_GAMMA ? targets[at] / mean - 1 : targets[at] - mean);
            curvatures[at] = weight * (loss_is_for_labels(kind) ? mean * (1 - mean)
                                       : kind == LOSS_POISSON   ? mean
                                                                : 1);
        }
}

void loss_weighted_slopes(loss_kind kind, size_t rows, size_t outputs, const double *scores,
                          const double *targets, const double *weights, double *means,
                          double *residuals, double *curvatures) {
    if (kind != LOSS_SQUARED)
        find_means(kind, rows, outputs, scores, means);
    /* With constant arguments, the usual cases are vectorised. */
    if (kind == LOSS_SQUARED && outputs == 1)
        weigh_slopes(LOSS_SQUARED, rows, 1, scores, targets, weights, residuals, curvatures);
    else if (kind == LOSS_LOGISTIC)
        weigh_slopes(LOSS_LOGISTIC, rows, 1, means, targets, weights, residuals, curvatures);
    else if (kind == LOSS_SOFTMAX)
        weigh_slopes(LOSS_SOFTMAX, rows, outputs, means, targets, weights, residuals, curvatures);
    else
        weigh_slopes(kind, rows, outputs, kind == LOSS_SQUARED ? scores : means, targets, weights,
                     residuals, curvatures);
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
