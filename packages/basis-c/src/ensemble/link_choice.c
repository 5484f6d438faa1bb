#include "ensemble/link_choice.h"

#include <float.h>

#include "data/matrix.h"
#include "validation/mean_test.h"

/* An extreme value is a pile if this many rows have it, and it is this share of them. */
enum { PILE_ROWS = 3, WIDE_PILE_ROWS = 10 };
static const double ZERO_PILE_SHARE = 0.01, PILE_SHARE = 0.05;
/* The z-score of the gain at which a log link is kept. */
static const double GAIN_Z = 2;

/* Effects that multiply give y a long upper tail. Without one, a gain is more likely from an
 * interaction, which the other members follow without the risk of an exponential. */
static const double LEAST_SKEWNESS = 1;
/* The least share of the overall mean at which a prediction is judged. */
static const double LEAST_MEAN = 0.05;

typedef struct extremes {
    double low, high;
    size_t at_low, at_high;
} extremes;

static extremes extremes_of(const dataset *rows, size_t output) {
    extremes found = {INFINITY, -INFINITY, 0, 0};
    for (size_t i = 0; i < rows->rows; i++) {
        double y = matrix_at(rows->y, dataset_source_row(rows, i), output);
        found.at_low = y < found.low ? 1 : found.at_low + (y == found.low);
        found.at_high = y > found.high ? 1 : found.at_high + (y == found.high);
        found.low = fmin(found.low, y);
        found.high = fmax(found.high, y);
    }
    return found;
}

static bool piles_at_zero(extremes of, size_t rows) {
    return of.low == 0 && (double)of.at_low >= fmax(PILE_ROWS, ZERO_PILE_SHARE * (double)rows);
}

link_kind link_of(const training_set *w, size_t output) {
    if (w->on.loss->link == LINK_LOG)
        return LINK_LOG;
    bool floored = w->on.loss->link == LINK_IDENTITY && !setting_given(w->set, PARAM_LOSS) &&
                   piles_at_zero(extremes_of(&w->rows, output), w->rows.rows);
    return floored ? LINK_FLOOR : LINK_IDENTITY;
}

bounds bounds_of(const training_set *w, size_t output) {
    extremes of = extremes_of(&w->rows, output);
    double pile = fmax(WIDE_PILE_ROWS, PILE_SHARE * (double)w->rows.rows);
    bool positive = link_of(w, output) != LINK_IDENTITY;
    return (bounds){(double)of.at_low >= pile ? of.low
                    : positive                ? 0
                                              : -DBL_MAX,
                    (double)of.at_high >= pile ? of.high : DBL_MAX};
}

/* Of targets that have a mean of 0 and a variance of 1. */
static double skewness(const folded_targets *on) {
    double weight = 0, third = 0;
    for (size_t i = 0; i < on->targets.rows; i++) {
        weight += on->weights[i];
        third += on->weights[i] * pow(on->targets.at[i], 3);
    }
    return third / weight;
}

/* How much lower the held-out Poisson deviance is under the log link, which the training set now
 * has. Like the squared error it is least at the true mean, but a few large rows do not decide it.
 */
static double gain_z(const training_set *w, const double *logs, const double *plain, double ratio) {
    mean_test test = {0};
    for (size_t i = 0; i < w->rows.rows; i++) {
        const double *y = &w->on.targets.at[i];
        double straight = log(fmax(1 + ratio * plain[i], LEAST_MEAN)),
               bent = fmax(logs[i], log(LEAST_MEAN));
        mean_test_add(&test, w->on.weights[i] * (POISSON_LOSS.deviance(1, &straight, y) -
                                                 POISSON_LOSS.deviance(1, &bent, y)));
    }
    return mean_test_z(test, &w->on.split);
}

static const loss_kind *given_loss(const training_set *w) {
    if (w->rows.classes)
        return w->on.targets.cols == 1 ? &LOGISTIC_LOSS : &SOFTMAX_LOSS;
    return loss_of(w->set);
}

additive_model choose_loss(job *work, training_set *w) {
    training_set_use_loss(work, w, given_loss(w));
    additive_model plain = fit_effects(work, w);
    if (!job_ok(work) || w->rows.classes || setting_given(w->set, PARAM_LOSS) ||
        !w->on.split.count || w->on.targets.cols > 1 ||
        extremes_of(&w->rows, w->first_output).low < 0 || skewness(&w->on) < LEAST_SKEWNESS)
        return plain;
    double ratio = w->scales[0] / w->centres[0];
    training_set_use_loss(work, w, &POISSON_LOSS);
    additive_model logged = fit_effects(work, w);
    bool better = job_ok(work) && gain_z(w, logged.held_out.at, plain.held_out.at, ratio) > GAIN_Z;
    effects_free(better ? &plain.terms : &logged.terms);
    if (!better)
        training_set_use_loss(work, w, &SQUARED_LOSS);
    return better ? logged : plain;
}
