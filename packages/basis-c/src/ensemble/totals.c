/* A mean of logarithms is below the logarithm of the mean, a limit cuts off one side only, and
 * shrinking a long tail loses part of its total. In those cases a shift b of the scores s solves
 *
 *     Σ ω·limited(mean(s + b)) = Σ ω·y.
 *
 * The left side rises with b, so bisection finds it.
 */
#include "ensemble/totals.h"

#include <float.h>

#include "ensemble/link_choice.h"

enum { BISECTIONS = 40 };
/* Targets are of order 1, so no shift is larger. */
static const double MAX_SHIFT = 4;

static double find_shift(const training_set *w, size_t r, bounds within, dense scores) {
    const folded_targets *on = &w->on;
    bool logged = on->loss->link == LINK_LOG;
    double shift = 0, step = MAX_SHIFT / 2;
    double low = (within.low - w->centres[r]) / w->scales[r],
           high = (within.high - w->centres[r]) / w->scales[r];
    for (size_t i = 0; i < scores.rows; i++) {
        double *score = dense_row(scores, i) + r;
        *score = link_mean(on->loss->link, bounded_score(*score + on->base[r]));
    }
    for (int round = 0; round < BISECTIONS; round++, step /= 2) {
        double excess = 0, factor = exp(shift);
        for (size_t i = 0; i < scores.rows; i++) {
            double mean =
                logged ? dense_row(scores, i)[r] * factor : dense_row(scores, i)[r] + shift;
            excess += on->weights[i] *
                      (limited((bounds){low, high}, mean) - dense_row(on->targets, i)[r]);
        }
        shift -= copysign(step, excess);
    }
    return shift;
}

void keep_totals(job *work, const training_set *w, const bounds *limits, const member_sum *sum,
                 stacked *fitted) {
    size_t outputs = w->on.targets.cols;
    scratch_mark mark = scratch_top(work);
    dense scores = {0};
    for (size_t r = 0; r < outputs && !loss_is_robust(w->on.loss) && job_ok(work); r++) {
        bounds within = limits[r];
        link_kind link = link_of(w, w->first_output + r);
        within.low = link == LINK_FLOOR ? 0 : within.low;
        if ((link == LINK_IDENTITY && within.low == -DBL_MAX && within.high == DBL_MAX &&
             !has_long_tail(w, r)) ||
            !(w->scales[r] > 0))
            continue;
        scores = scores.at ? scores : sum_all_scores(work, sum, &w->rows, outputs);
        double shift = job_ok(work) ? find_shift(w, r, within, scores) : 0;
        ((effect_sum *)sum->members->state)->constant[r] += shift;
        for (size_t i = 0; i < fitted->held_out.rows; i++)
            dense_row(fitted->held_out, i)[r] += shift;
    }
    scratch_release(work, mark);
}
