#include "losses/link.h"

#include <string.h>

#include "base/numbers.h"
#include "base/sizes.h"

double link_mean(link_kind link, double score) {
    if (link == LINK_LOGIT)
        return 1 / (1 + exp(-score));
    return link == LINK_LOG ? exp(score) : link == LINK_FLOOR && score < 0 ? 0 : score;
}

double link_derivative(link_kind link, double score) {
    double mean = link_mean(link, score);
    if (link == LINK_LOGIT)
        return mean * (1 - mean);
    return link == LINK_LOG ? mean : link != LINK_FLOOR || score > 0;
}

double link_score(link_kind link, double mean) {
    if (link == LINK_LOGIT)
        return log(mean / (1 - mean));
    return link == LINK_LOG || link == LINK_SOFTMAX ? log(mean) : mean;
}

/* The kernels work on whole vectors, so the values pass through a buffer that has room for them. */
static void apply_curve(curve kind, double gain, double *values, size_t count) {
    enum { RUN = 240, WIDEST_VECTOR = 8 };
    double run[RUN + WIDEST_VECTOR];
    for (size_t first = 0; first < count; first += RUN) {
        size_t length = min_size(RUN, count - first);
        memcpy(run, values + first, length * sizeof *run);
        memset(run + length, 0, WIDEST_VECTOR * sizeof *run);
        kernels_f64()->apply(kind, gain, run, length);
        memcpy(values + first, run, length * sizeof *run);
    }
}

size_t softmax(double *scores, size_t count, double *others) {
    size_t top = largest_position(scores, count);
    double largest = scores[top], rest = 0;
    for (size_t i = 0; i < count; i++)
        scores[i] = largest - scores[i];
    apply_curve(CURVE_DECAY, 1, scores, count);
    for (size_t i = 0; i < count; i++)
        rest += i == top ? 0 : scores[i];
    double share = 1 / (1 + rest);
    for (size_t i = 0; i < count; i++)
        scores[i] *= share;
    *others = rest;
    return top;
}

void link_means(link_kind link, size_t rows, size_t outputs, const double *scores, double *means) {
    size_t count = rows * outputs;
    double others;
    memcpy(means, scores, count * sizeof *means);
    if (link == LINK_SOFTMAX) {
        for (size_t i = 0; i < rows; i++)
            softmax(means + i * outputs, outputs, &others);
    } else if (link != LINK_IDENTITY) {
        for (size_t at = 0; at < count; at++)
            means[at] = bounded_score(means[at]);
        apply_curve(link == LINK_LOGIT ? CURVE_SIGMOID : CURVE_DECAY, -1, means, count);
    }
}
