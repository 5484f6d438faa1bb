/* What an error in a row's scores costs: half a deviance, up to a term in the targets alone. */
#ifndef BASIS_SOLVERS_LOSS_H
#define BASIS_SOLVERS_LOSS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum loss_kind {
    LOSS_SQUARED,
    LOSS_POISSON, /* this and the next score the logarithm of the mean */
    LOSS_GAMMA,
    LOSS_LOGISTIC, /* one score: the log odds of the second of two classes */
    LOSS_SOFTMAX,
} loss_kind;

static inline bool loss_is_for_labels(loss_kind kind) {
    return kind == LOSS_LOGISTIC || kind == LOSS_SOFTMAX;
}

static inline bool loss_has_log_link(loss_kind kind) {
    return kind == LOSS_POISSON || kind == LOSS_GAMMA;
}

/* Writes, per score, minus the loss's derivative and its expected second derivative. */
void loss_slopes(loss_kind kind, size_t outputs, const double *scores, const double *targets,
                 double *residuals, double *curvatures);
/* The same for many rows that lie side by side, times their weights. `means` is working space,
 * with a vector to spare. */
void loss_weighted_slopes(loss_kind kind, size_t rows, size_t outputs, const double *scores,
                          const double *targets, const double *weights, double *means,
                          double *residuals, double *curvatures);
double loss_value(loss_kind kind, size_t outputs, const double *scores, const double *targets);
/* The score whose prediction is this mean. */
double loss_score_of(loss_kind kind, double mean);

#endif
