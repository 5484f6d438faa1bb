/* Fitting p unknowns to n rows lowers their error by a factor near e^(2p/n) (Akaike), and by more
 * when errors have heavy tails. So e^(3p/n) is the prior, with as much uncertainty again; the
 * held-out rows measure the factor directly, with a standard error s. The estimate of its logarithm
 * weighs the two by their precisions. With many unknowns the held-out rows decide alone; with few,
 * their noise is not let in.
 */
#include "validation/optimism.h"

#include <math.h>

typedef struct mean_estimate {
    double share, squared_shares, mean, relative_variance;
} mean_estimate;

static mean_estimate estimate(const double *shares, const double *values, size_t first,
                              size_t end) {
    mean_estimate found = {0};
    for (size_t i = first; i < end; i++) {
        found.share += shares[i];
        found.squared_shares += shares[i] * shares[i];
        found.mean += shares[i] * values[i];
    }
    found.mean /= found.share;
    for (size_t i = first; i < end; i++)
        found.relative_variance += pow(shares[i] / found.share * (values[i] / found.mean - 1), 2);
    return found;
}

double seen_rows_optimism(const sample *drawn, const double *squares, double fitted_unknowns) {
    mean_estimate seen = estimate(drawn->shares, squares, 0, drawn->seen);
    mean_estimate held = estimate(drawn->shares, squares, drawn->seen, drawn->rows.rows);
    double effective_rows = seen.share * seen.share / seen.squared_shares;
    double expected = fmin(1, 3 * fitted_unknowns / effective_rows);
    double measured = log(held.mean / seen.mean);
    if (!isfinite(measured))
        return exp(expected);
    double trust = expected * expected /
                   (expected * expected + seen.relative_variance + held.relative_variance);
    return exp(fmax(0, expected + trust * (measured - expected)));
}

double honest_mean_square(const sample *drawn, const double *squares, double fitted_unknowns) {
    double optimism = seen_rows_optimism(drawn, squares, fitted_unknowns), mean = 0;
    for (size_t i = 0; i < drawn->rows.rows; i++)
        mean += drawn->shares[i] * squares[i] * (i < drawn->seen ? optimism : 1);
    return mean;
}
