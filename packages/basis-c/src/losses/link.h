/* A link turns a score into the mean of its target. */
#ifndef BASIS_LOSSES_LINK_H
#define BASIS_LOSSES_LINK_H

#include <math.h>

#include "kernels/kernels.h"

/* Payloads store the numbers of a regressor's links. */
typedef enum link_kind {
    LINK_IDENTITY,
    LINK_LOG,
    LINK_FLOOR, /* the identity, but never below 0 */
    REGRESSION_LINKS,
    LINK_LOGIT = REGRESSION_LINKS, /* one score: the log odds of the second of two classes */
    LINK_SOFTMAX,
} link_kind;

/* These three are for any link but softmax, which couples a row's scores. */
double link_mean(link_kind link, double score);
double link_derivative(link_kind link, double score);
/* The score that has this mean. Under softmax, it is one such score. */
double link_score(link_kind link, double mean);

/* While fitting, targets are of order 1, so no logarithm beyond this matters. Holding scores within
 * it keeps their means, and the squares of those, finite. */
static inline double bounded_score(double score) {
    return score > 40 ? 40 : score < -40 ? -40 : score;
}

/* The means of bounded scores, for rows that lie side by side. */
void link_means(link_kind link, size_t rows, size_t outputs, const double *scores, double *means);

/* In place. Returns the first largest score's position, and the sum of the other exponentials
 * relative to its own, from which ln p and 1 − p follow without cancellation. */
size_t softmax(double *scores, size_t count, double *others);

#endif
