/* For a block with variance v, coefficients θ and freedom γ, the log marginal likelihood has
 *
 *     ∂L/∂ln v = (‖θ‖²/v − γ)/2.
 *
 * The ln v of a family are normal about a common centre, so that a block with little evidence of
 * its own follows the others. A step first moves the whole family by MacKay's factor Σ(‖θ‖²/v)/Σγ,
 * and then each block to where that slope balances the pull of the centre.
 */
#include "solvers/evidence.h"

/* The standard deviation of ln v within a family. */
static const double LOG_SPREAD = 2;
/* MacKay's factor approaches a small variance slowly, so the common step overshoots it. */
static const double OVERSHOOT = 1.5;
static const double LEAST_VARIANCE = 1e-30, MAX_VARIANCE = 1e4, MAX_LOG_STEP = 4;

/* Solves size·e^(−step) − freedom = pull·(offset + step), whose two sides cross once. */
static double balancing_step(double size, double freedom, double offset) {
    double pull = 2 / (LOG_SPREAD * LOG_SPREAD), low = -MAX_LOG_STEP, high = MAX_LOG_STEP;
    for (int halving = 0; halving < 40; halving++) {
        double step = (low + high) / 2;
        *(size * exp(-step) - freedom > pull * (offset + step) ? &low : &high) = step;
    }
    return low;
}

static void update_family(const design *d, block_evidence *blocks, block_family family) {
    double count = 0, centre = 0, size = 1e-9, freedom = 1e-9;
    for (size_t b = 0; b < d->block_count; b++)
        if (d->blocks[b].family == family) {
            count++;
            centre += log(blocks[b].variance);
            size += blocks[b].squares / blocks[b].variance;
            freedom += blocks[b].freedom;
        }
    double shift = log(size / freedom);
    double common = shift < 0 ? fmax(OVERSHOOT * shift, -MAX_LOG_STEP) : fmin(shift, MAX_LOG_STEP);
    for (size_t b = 0; b < d->block_count; b++) {
        block_evidence *block = &blocks[b];
        if (d->blocks[b].family != family)
            continue;
        double own = balancing_step(block->squares / block->variance / exp(shift), block->freedom,
                                    log(block->variance) - centre / count);
        block->variance =
            fmax(LEAST_VARIANCE, fmin(block->variance * exp(common + own), MAX_VARIANCE));
    }
}

void evidence_update(const design *d, block_evidence *blocks) {
    for (block_family family = 0; family < FAMILIES; family++)
        update_family(d, blocks, family);
}

double evidence_freedom(const design *d, const block_evidence *blocks, size_t outputs) {
    double total = 0;
    for (size_t b = 0; b < d->block_count; b++) {
        double information =
            pow(blocks[b].freedom, 2) / (2 * (double)(d->blocks[b].count * outputs));
        /* A coefficient that the data determines does not depend on its variance. */
        double shrinkage = 1 - blocks[b].freedom / (double)(d->blocks[b].count * outputs);
        total += shrinkage * information / (information + 1 / (LOG_SPREAD * LOG_SPREAD));
    }
    return total;
}
