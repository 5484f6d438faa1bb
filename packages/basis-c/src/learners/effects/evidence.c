/* For a prior with variance v, coefficients θ and freedom γ, the log marginal likelihood has
 *
 *     ∂L/∂ln v = (‖θ‖²/v − γ)/2.
 *
 * The ln v of a family are normal about a common centre, so that a prior with little evidence of
 * its own follows the others. A step first moves the whole family by MacKay's factor Σ(‖θ‖²/v)/Σγ,
 * and then each prior to where that slope balances the pull of the centre.
 */
#include "learners/effects/evidence.h"

/* The standard deviation of ln v within a family. */
static const double LOG_DEVIATION = 2;
/* MacKay's factor approaches a small variance slowly, so the common step overshoots it. */
static const double OVERSHOOT = 1.5;
static const double LEAST_VARIANCE = 1e-30, MAX_VARIANCE = 1e4, MAX_LOG_STEP = 4;

/* Solves size·e^(−step) − freedom = pull·(offset + step), whose two sides cross once. */
static double balancing_step(double size, double freedom, double offset) {
    double pull = 2 / (LOG_DEVIATION * LOG_DEVIATION), low = -MAX_LOG_STEP, high = MAX_LOG_STEP;
    for (int halving = 0; halving < 40; halving++) {
        double step = (low + high) / 2;
        *(size * exp(-step) - freedom > pull * (offset + step) ? &low : &high) = step;
    }
    return low;
}

static void update_family(const design *d, prior_evidence *priors, prior_family family) {
    double count = 0, centre = 0, size = 1e-9, freedom = 1e-9;
    for (size_t b = 0; b < d->prior_count; b++)
        if (d->priors[b].family == family) {
            count++;
            centre += log(priors[b].variance);
            size += priors[b].squares / priors[b].variance;
            freedom += priors[b].freedom;
        }
    double shift = log(size / freedom);
    double common = shift < 0 ? fmax(OVERSHOOT * shift, -MAX_LOG_STEP) : fmin(shift, MAX_LOG_STEP);
    for (size_t b = 0; b < d->prior_count; b++) {
        prior_evidence *prior = &priors[b];
        if (d->priors[b].family != family)
            continue;
        double own = balancing_step(prior->squares / prior->variance / exp(shift), prior->freedom,
                                    log(prior->variance) - centre / count);
        prior->variance =
            fmax(LEAST_VARIANCE, fmin(prior->variance * exp(common + own), MAX_VARIANCE));
    }
}

void evidence_update(const design *d, prior_evidence *priors) {
    for (prior_family family = 0; family < FAMILIES; family++)
        update_family(d, priors, family);
}

double evidence_freedom(const design *d, const prior_evidence *priors, size_t outputs) {
    double total = 0;
    for (size_t b = 0; b < d->prior_count; b++) {
        double information =
            pow(priors[b].freedom, 2) / (2 * (double)(d->priors[b].count * outputs));
        /* A coefficient that the data determines does not depend on its variance. */
        double shrinkage = 1 - priors[b].freedom / (double)(d->priors[b].count * outputs);
        total += shrinkage * information / (information + 1 / (LOG_DEVIATION * LOG_DEVIATION));
    }
    return total;
}
