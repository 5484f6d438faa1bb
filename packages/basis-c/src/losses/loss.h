/* What an error in a row's scores costs. Each loss is one file that fills a `loss_kind`, and one
 * entry in the table of loss.c. */
#ifndef BASIS_LOSSES_LOSS_H
#define BASIS_LOSSES_LOSS_H

#include "losses/link.h"
#include "params/params.h"

/* Which values of y a loss accepts. */
typedef enum { TARGETS_ANY, TARGETS_NOT_NEGATIVE, TARGETS_POSITIVE, TARGETS_LABELS } target_range;

typedef struct loss_kind loss_kind;
struct loss_kind {
    link_kind link;
    target_range targets;
    /* Whether the loss is a parabola in the score, so that one Newton step reaches its minimum. */
    bool is_quadratic;
    double power; /* the variance of y grows as its mean to this power */
    /* Half of one row's deviance, up to a term in its targets alone. */
    double (*deviance)(const loss_kind *loss, size_t outputs, const double *scores,
                       const double *targets);
    /* Takes each score's mean in `residuals`. Replaces it by minus the deviance's derivative with
     * respect to the score, and writes the expected second derivative to `curvatures`. */
    void (*gradients)(const loss_kind *loss, size_t count, const double *targets, double *residuals,
                      double *curvatures);
    /* A robust loss turns from a parabola into a line at `knee` times `scale`, which is the usual
     * size of an error. Both are 0 for any other. */
    double knee, scale;
};

extern const loss_kind SQUARED_LOSS, POISSON_LOSS, GAMMA_LOSS, LOGISTIC_LOSS, SOFTMAX_LOSS;
extern const loss_kind TWEEDIE_LOSS, HUBER_LOSS, ABSOLUTE_LOSS;

/* The one that a regressor's parameter `loss` names. "auto" starts as the squared error. */
const loss_kind *loss_of(const settings *set);

static inline double loss_deviance(const loss_kind *loss, size_t outputs, const double *scores,
                                   const double *targets) {
    return loss->deviance(loss, outputs, scores, targets);
}

/* Whether it estimates the middle of y, and not its mean. */
static inline bool loss_is_robust(const loss_kind *loss) {
    return loss->knee > 0;
}

static inline bool loss_is_for_labels(const loss_kind *loss) {
    return loss->targets == TARGETS_LABELS;
}

/* The residuals and curvatures of rows that lie side by side, times their weights, which may be
 * NULL for ones. */
void loss_gradients(const loss_kind *loss, size_t rows, size_t outputs, const double *scores,
                    const double *targets, const double *weights, double *residuals,
                    double *curvatures);

#endif
