#include "validation/conformal.h"

#include <math.h>

#include "base/sizes.h"
#include "validation/sample.h"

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

/* Keeps the text well within a manifest's size. */
enum { MAX_INTERVAL_OUTPUTS = 4096, LAST = QUANTILE_COUNT - 1 };

/* Stands in for the last quantile's rate of 0, at which a tail would have no end. */
static const double LEAST_MISS_RATE = 1e-4;

double *error_quantiles_new(job *work, dense errors, const double *weights) {
    if (!job_ok(work) || errors.rows < MIN_ROWS_TO_JUDGE || errors.cols > MAX_INTERVAL_OUTPUTS ||
        !dense_is_finite(errors))
        return NULL;
    double *quantiles = memory_doubles(work, errors.cols, QUANTILE_COUNT);
    weighted_value *sizes = scratch_new(work, errors.rows, 1, sizeof *sizes);
    for (size_t r = 0; r < errors.cols && job_ok(work); r++) {
        for (size_t i = 0; i < errors.rows; i++)
            sizes[i] = (weighted_value){fabs(dense_row(errors, i)[r]), weights[i]};
        order_values(sizes, errors.rows);
        double *own = quantiles + r * QUANTILE_COUNT;
        for (size_t i = 1; i < QUANTILE_COUNT; i++) {
            double miss_rate = fmax(pow(1 - (double)i / LAST, 2), LEAST_MISS_RATE);
            own[i] = fmax(own[i - 1], conformal_quantile(sizes, errors.rows, 1, 1 - miss_rate));
        }
    }
    return quantiles;
}

double error_size_at(const double *quantiles, double coverage) {
    double position = LAST * (1 - sqrt(1 - coverage));
    size_t below = min_size((size_t)position, LAST - 1);
    return quantiles[below] +
           (position - (double)below) * (quantiles[below + 1] - quantiles[below]);
}

bool error_quantiles_are_valid(const double *quantiles, size_t outputs) {
    bool valid = quantiles != NULL;
    for (size_t i = 0; i < outputs * QUANTILE_COUNT && valid; i++)
        valid =
            isfinite(quantiles[i]) && quantiles[i] >= (i % QUANTILE_COUNT ? quantiles[i - 1] : 0);
    return valid;
}
