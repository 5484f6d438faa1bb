/* If y is the sum of N ~ Poisson(λ) gamma amounts of shape α, its power is p = (α + 2)/(α + 1). The
 * share of zeros is e^−λ. The positive values have about the shape α·E[N | N > 0], and a gamma's
 * shape follows from s = ln(mean) − mean(ln) as (3 − s + √((s − 3)² + 24s))/12s (Minka, 2002). */
#include "solvers/fitted_loss.h"

#include "data/matrix.h"

/* Nearer to 1 or 2, the loss is as good as Poisson's or the gamma's. */
static const double LEAST_POWER = 1.1, MOST_POWER = 1.9;

double tweedie_power(const dataset *rows, size_t output) {
    double all = 0, positive = 0, mean = 0, mean_log = 0;
    for (size_t i = 0; i < rows->rows; i++) {
        double y = matrix_at(rows->y, dataset_source_row(rows, i), output),
               weight = dataset_weight(rows, i);
        all += weight;
        if (y <= 0)
            continue;
        positive += weight;
        mean += weight / positive * (y - mean);
        mean_log += weight / positive * (log(y) - mean_log);
    }
    double s = fmax(log(mean) - mean_log, 1e-9);
    double shape = (3 - s + sqrt((s - 3) * (s - 3) + 24 * s)) / (12 * s);
    /* Without zeros, half a row's worth stands in for them. */
    double nonzero = fmin(positive / all, 1 - 0.5 / (double)rows->rows);
    double alpha = shape * nonzero / -log1p(-nonzero);
    /* Two digits are all that the rows can tell, and are the same on every machine. */
    return rint(100 * fmax(LEAST_POWER, fmin((alpha + 2) / (alpha + 1), MOST_POWER))) / 100;
}

loss_kind loss_for_rows(const settings *set, const dataset *rows) {
    loss_kind loss = *loss_of(set);
    if (loss_of(set) == &TWEEDIE_LOSS)
        loss.power = tweedie_power(rows, 0);
    return loss;
}
