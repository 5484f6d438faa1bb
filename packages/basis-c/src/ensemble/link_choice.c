#include "ensemble/link_choice.h"

#include <float.h>

#include "data/matrix.h"

/* An extreme value is a pile if this many rows have it, and it is this share of them. */
enum { PILE_ROWS = 3, WIDE_PILE_ROWS = 10 };
static const double ZERO_PILE_SHARE = 0.01, PILE_SHARE = 0.05;
/* The z-scores of the curvature that makes a log link worth a try, and of the gain that keeps it.
 */
#define CURVATURE_Z knob("CURV", 2)
#define GAIN_Z knob("GAIN", 2)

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

link_kind link_of(const workset *w, size_t output) {
    if (loss_has_log_link(w->on.loss))
        return LINK_LOG;
    bool floored = w->on.loss == LOSS_SQUARED && !setting_given(w->set, PARAM_LOSS) &&
                   piles_at_zero(extremes_of(&w->rows, output), w->rows.rows);
    return floored ? LINK_FLOOR : LINK_IDENTITY;
}

bounds bounds_of(const workset *w, size_t output) {
    extremes of = extremes_of(&w->rows, output);
    double pile = fmax(WIDE_PILE_ROWS, PILE_SHARE * (double)w->rows.rows);
    bool positive = link_of(w, output) != LINK_IDENTITY;
    return (bounds){(double)of.at_low >= pile ? of.low
                    : positive                ? 0
                                              : -DBL_MAX,
                    (double)of.at_high >= pile ? of.high : DBL_MAX};
}

/* A weighted mean over its standard error. */
typedef struct mean_test {
    double sum, squares, count;
} mean_test;

static void test_add(mean_test *test, double value) {
    test->sum += value;
    test->squares += value * value;
    test->count++;
}

static double z_score(mean_test test) {
    return test.sum / sqrt(fmax(test.squares - test.sum * test.sum / test.count, DBL_MIN));
}

/* Effects that multiply leave the additive fit's errors convex in its score (Tukey, 1949). */
static double curvature_z(const folded_targets *on, const double *scores) {
    double weight = 0, second = 0, third = 0;
    for (size_t i = 0; i < on->targets.rows; i++) {
        weight += on->weights[i];
        second += on->weights[i] * pow(scores[i], 2);
        third += on->weights[i] * pow(scores[i], 3);
    }
    mean_test test = {0};
    for (size_t i = 0; i < on->targets.rows && second > 0; i++)
        test_add(&test, on->weights[i] * (on->targets.at[i] - scores[i]) *
                            (pow(scores[i], 2) - third / second * scores[i] - second / weight));
    return second > 0 ? z_score(test) : 0;
}

/* How much lower the held-out squared error is under the log link, which the workset now has. */
static double gain_z(const workset *w, const double *logs, const double *plain, double ratio) {
    mean_test test = {0};
    for (size_t i = 0; i < w->rows.rows; i++) {
        double y = w->on.targets.at[i];
        test_add(&test, w->on.weights[i] * (pow(y - fmax(1 + ratio * plain[i], 0), 2) -
                                            pow(y - exp(fmin(logs[i], 40)), 2)));
    }
    return z_score(test) / sqrt(sqrt(mean_group_size(&w->on.split, w->rows.rows)));
}

static loss_kind given_loss(const workset *w) {
    if (w->rows.classes)
        return w->on.targets.cols == 1 ? LOSS_LOGISTIC : LOSS_SOFTMAX;
    return setting_is(w->set, PARAM_LOSS, TARGET_POISSON) ? LOSS_POISSON
           : setting_is(w->set, PARAM_LOSS, TARGET_GAMMA) ? LOSS_GAMMA
                                                          : LOSS_SQUARED;
}

entrant choose_loss(job *work, workset *w, double *evidence) {
    workset_set_loss(work, w, given_loss(w));
    entrant plain = fit_effects(work, w, evidence);
    if (!job_ok(work) || w->rows.classes || setting_given(w->set, PARAM_LOSS) ||
        !w->on.split.count || w->on.targets.cols > 1 ||
        extremes_of(&w->rows, w->first_output).low < 0 ||
        curvature_z(&w->on, plain.held_out.at) < CURVATURE_Z)
        return plain;
    double ratio = w->scales[0] / w->centres[0], *own = scratch_doubles(work, w->count, 1);
    workset_set_loss(work, w, LOSS_POISSON);
    entrant logged = fit_effects(work, w, own);
    bool better = job_ok(work) && gain_z(w, logged.held_out.at, plain.held_out.at, ratio) > GAIN_Z;
    member_free(better ? &plain.part : &logged.part);
    for (size_t v = 0; v < w->count && better; v++)
        evidence[v] = own[v];
    if (!better)
        workset_set_loss(work, w, LOSS_SQUARED);
    return better ? logged : plain;
}
