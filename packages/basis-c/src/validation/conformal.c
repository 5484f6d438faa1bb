#include "validation/conformal.h"

#include <math.h>

#include "base/sizes.h"

double conformal_quantile(const weighted_value *sorted, size_t count, double redundancy,
                          double probability) {
    double total = sorted[count - 1].weight, step = total / (double)count;
    double rare = fmin(probability, 1 - probability), rarest = 1 / ((double)count / redundancy + 1);
    /* Each run of `redundancy` rows counts as one independent row, placed at the run's middle. */
    double position = probability * (total + redundancy * step) - (redundancy - 1) * step / 2;
    if (rare < rarest) {
        size_t end = probability < 0.5 ? 0 : count - 1, tenth = max_size(1, count / 10);
        double rate = (sorted[end].value - sorted[probability < 0.5 ? tenth : end - tenth].value) /
                      log((double)tenth + 1);
        return sorted[end].value + rate * log(rarest / rare);
    }
    size_t above = 0;
    while (above + 1 < count && sorted[above].weight < position)
        above++;
    if (above == 0)
        return sorted[0].value;
    double share =
        (position - sorted[above - 1].weight) / (sorted[above].weight - sorted[above - 1].weight);
    return sorted[above - 1].value +
           (share < 1 ? share : 1) * (sorted[above].value - sorted[above - 1].value);
}
