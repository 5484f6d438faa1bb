#include "model/intervals.h"

#include "base/order.h"
#include "validation/conformal.h"
#include "validation/sample.h"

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

double interval_half_width(const double *quantiles, double coverage) {
    double position = LAST * (1 - sqrt(1 - coverage));
    size_t below = min_size((size_t)position, LAST - 1);
    return quantiles[below] +
           (position - (double)below) * (quantiles[below + 1] - quantiles[below]);
}

void intervals_check(job *work, const basis_model *model) {
    const double *quantiles = model->error_quantiles;
    bool valid = quantiles && model->resolved.kind == BASIS_REGRESSOR;
    for (size_t i = 0; i < model->outputs * QUANTILE_COUNT && valid; i++)
        valid =
            isfinite(quantiles[i]) && quantiles[i] >= (i % QUANTILE_COUNT ? quantiles[i - 1] : 0);
    if (!valid)
        job_reject(work, "the file's intervals are damaged, or belong to another model");
}
