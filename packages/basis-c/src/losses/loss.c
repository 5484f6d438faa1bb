#include "losses/loss.h"

#include "base/sizes.h"

/* In the order of the choices of the parameter `loss`. */
static const loss_kind *const REGRESSION_LOSSES[] = {&SQUARED_LOSS, &POISSON_LOSS, &GAMMA_LOSS,
                                                     &TWEEDIE_LOSS, &HUBER_LOSS,   &ABSOLUTE_LOSS};

const loss_kind *loss_of(const settings *set) {
    return setting_given(set, PARAM_LOSS) ? REGRESSION_LOSSES[setting_size(set, PARAM_LOSS)]
                                          : &SQUARED_LOSS;
}

static inline void weigh_rows(size_t rows, size_t outputs, const double *restrict weights,
                              double *restrict residuals, double *restrict curvatures) {
    for (size_t i = 0; i < rows; i++)
        for (size_t at = i * outputs; at < (i + 1) * outputs; at++) {
            residuals[at] *= weights[i];
            curvatures[at] *= weights[i];
        }
}

void loss_gradients(const loss_kind *loss, size_t rows, size_t outputs, const double *scores,
                    const double *targets, const double *weights, double *residuals,
                    double *curvatures) {
    /* A run of rows stays in the first-level cache through all three steps. */
    size_t run = divide_up(240, outputs);
    for (size_t first = 0; first < rows; first += run) {
        size_t count = min_size(run, rows - first), at = first * outputs;
        link_means(loss->link, count, outputs, scores + at, residuals + at);
        loss->gradients(loss, count * outputs, targets + at, residuals + at, curvatures + at);
        /* With a constant number of outputs, the compiler vectorises the usual case. */
        if (weights && outputs == 1)
            weigh_rows(count, 1, weights + first, residuals + at, curvatures + at);
        else if (weights)
            weigh_rows(count, outputs, weights + first, residuals + at, curvatures + at);
    }
}
