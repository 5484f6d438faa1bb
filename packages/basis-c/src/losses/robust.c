/* Huber's loss of an error e: e²/2 up to the knee k, and k·|e| − k²/2 beyond it, so that a wild y
 * pulls no harder than one at the knee. The absolute error is the same with a knee near 0.
 *
 * The curvature is min(1, k/|e|), which makes each step one of iteratively reweighted least
 * squares. The loss is multiplied by a gain that keeps the usual curvature near 1, which the
 * learners' penalties assume.
 */
#include "losses/loss.h"

static double gain_of(const loss_kind *loss) {
    return fmax(1, 0.5 / loss->knee);
}

static double deviance(const loss_kind *loss, size_t outputs, const double *scores,
                       const double *targets) {
    double sum = 0;
    for (size_t r = 0; r < outputs; r++) {
        double size = fabs(targets[r] - scores[r]), inner = fmin(size, loss->knee * loss->scale);
        sum += inner * (size - inner / 2);
    }
    return gain_of(loss) * sum;
}

static void gradients(const loss_kind *loss, size_t count, const double *targets, double *residuals,
                      double *curvatures) {
    double knee = loss->knee * loss->scale, gain = gain_of(loss);
    for (size_t at = 0; at < count; at++) {
        double error = targets[at] - residuals[at], size = fabs(error);
        curvatures[at] = size > knee ? gain * knee / size : gain;
        residuals[at] = curvatures[at] * error;
    }
}

/* Huber's knee loses a twentieth of the efficiency under normal noise. */
const loss_kind HUBER_LOSS = {LINK_IDENTITY, TARGETS_ANY, false, 0, deviance, gradients, 1.345, 1};
/* Under exponential noise, this knee misses the median by a hundredth of the noise. */
const loss_kind ABSOLUTE_LOSS = {LINK_IDENTITY, TARGETS_ANY, false, 0, deviance, gradients, 0.2, 1};
