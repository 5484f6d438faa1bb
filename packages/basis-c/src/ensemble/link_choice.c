#include "ensemble/link_choice.h"

#include <float.h>

#include "base/variance.h"
#include "data/matrix.h"
#include "solvers/fitted_loss.h"
#include "validation/mean_test.h"

/* An extreme value is a pile if this many rows have it, and it is this share of them. Fewer will do
 * for 0, and for a value that is several times as common as the next. */
enum { PILE_ROWS = 3, WIDE_PILE_ROWS = 10, SHARP_PILE_RATIO = 3 };
static const double SHARP_PILE_SHARE = 0.01, PILE_SHARE = 0.05;
/* Errors below this share of y's deviation mean that y follows a law. */
static const double LAWFUL_ERROR = 0.1;
/* The z-score of the gain at which a log link is kept. */
static const double GAIN_Z = 2;

/* Effects that multiply give y a long upper tail. Without one, a gain is more likely from an
 * interaction, which the other members follow without the risk of an exponential. */
static const double LEAST_SKEWNESS = 1;
/* The least share of the overall mean at which a prediction is judged. */
static const double LEAST_MEAN = 0.05;

/* The rows show that effects multiply only as far as their largest y. Where several large ones meet
 * for the first time, their product is followed to at most this many times that. */
static const double LOG_LINK_REACH = 1.5;

/* Counts have a lower power than this, and amounts a higher one. */
static const double LEAST_AMOUNT_POWER = 1.5;

/* One end of y's range, and the value next to it, with the rows that have each. */
typedef struct range_end {
    double value, next;
    size_t count, next_count;
} range_end;

/* The lower end, or with a sign of −1 the upper one. */
static range_end end_of(const dataset *rows, size_t output, double sign) {
    range_end end = {INFINITY, INFINITY, 0, 0};
    for (size_t i = 0; i < rows->rows; i++) {
        double y = sign * matrix_at(rows->y, dataset_source_row(rows, i), output);
        if (y < end.value)
            end = (range_end){y, end.value, 0, end.count};
        else if (y > end.value && y < end.next)
            end = (range_end){end.value, y, end.count, 0};
        end.count += y == end.value;
        end.next_count += y == end.next;
    }
    end.value *= sign;
    return end;
}

static bool piles_at_zero(range_end low, size_t rows) {
    return low.value == 0 && (double)low.count >= fmax(PILE_ROWS, SHARP_PILE_SHARE * (double)rows);
}

link_kind link_of(const training_set *w, size_t output) {
    if (w->on.loss->link == LINK_LOG)
        return LINK_LOG;
    bool floored = w->on.loss->link == LINK_IDENTITY && !setting_given(w->set, PARAM_LOSS) &&
                   piles_at_zero(end_of(&w->rows, output, 1), w->rows.rows);
    return floored ? LINK_FLOOR : LINK_IDENTITY;
}

static bool is_pile(range_end end, size_t rows) {
    double share = end.count >= SHARP_PILE_RATIO * end.next_count ? SHARP_PILE_SHARE : PILE_SHARE;
    return (double)end.count >= fmax(WIDE_PILE_ROWS, share * (double)rows);
}

bounds bounds_of(const training_set *w, size_t output) {
    range_end low = end_of(&w->rows, output, 1), high = end_of(&w->rows, output, -1);
    double least = link_of(w, output) != LINK_IDENTITY ? 0 : -DBL_MAX;
    return (bounds){is_pile(low, w->rows.rows) ? low.value : least,
                    is_pile(high, w->rows.rows) ? high.value : DBL_MAX};
}

/* A law over a few values of x has equally common values of y, and goes on past the last. */
static bool is_limit(range_end end, size_t rows, bool lawful) {
    return is_pile(end, rows) && (!lawful || 2 * end.count > SHARP_PILE_RATIO * end.next_count);
}

/* LOG_LINK_REACH times the largest y would tell that one row's target. So the limit is rounded
 * down, to the mean of y times a power of 2^(1/4). */
static double log_link_limit(double largest, double mean) {
    return fmin(mean * exp2(floor(4 * log2(LOG_LINK_REACH * (largest / mean))) / 4), DBL_MAX);
}

bounds limits_of(const training_set *w, size_t r, dense held_out, bool forecasts) {
    if (setting_given(w->set, PARAM_LOSS))
        return (bounds){-DBL_MAX, DBL_MAX};
    running_variance targets = {0};
    double squares = 0;
    for (size_t i = 0; i < held_out.rows; i++) {
        double y = dense_row(w->on.targets, i)[r];
        variance_add(&targets, y, 1);
        squares +=
            pow(y - link_mean(w->on.loss->link, bounded_score(dense_row(held_out, i)[r])), 2);
    }
    bool lawful =
        sqrt(squares) <= LAWFUL_ERROR * targets.deviations.scale * sqrt(targets.deviations.sum);
    range_end low = end_of(&w->rows, w->first_output + r, 1),
              high = end_of(&w->rows, w->first_output + r, -1);
    /* The links see to a pile at 0. */
    bool linked = low.value == 0 && link_of(w, w->first_output + r) != LINK_IDENTITY;
    bool capped = w->on.loss->link == LINK_LOG && !lawful && !forecasts;
    return (bounds){!linked && is_limit(low, w->rows.rows, lawful) ? low.value : -DBL_MAX,
                    is_limit(high, w->rows.rows, lawful) ? high.value
                    : capped                             ? log_link_limit(high.value, w->scales[r])
                                                         : DBL_MAX};
}

bool has_long_tail(const training_set *w, size_t r) {
    double weight = 0, third = 0;
    for (size_t i = 0; i < w->on.targets.rows; i++) {
        weight += w->on.weights[i];
        third += w->on.weights[i] * pow(dense_row(w->on.targets, i)[r], 3);
    }
    return third / weight >= LEAST_SKEWNESS;
}

/* How much lower a held-out deviance is under the log link, which the training set now has. Like
 * the squared error it is least at the true mean, but a few large rows do not decide it. */
static double gain_z(const training_set *w, const loss_kind *judge, const double *logs,
                     const double *plain, double ratio) {
    mean_test test = {0};
    for (size_t i = 0; i < w->rows.rows; i++) {
        const double *y = &w->on.targets.at[i];
        double straight = log(fmax(1 + ratio * plain[i], LEAST_MEAN)),
               bent = fmax(logs[i], log(LEAST_MEAN));
        mean_test_add(&test, w->on.weights[i] * (loss_deviance(judge, 1, &straight, y) -
                                                 loss_deviance(judge, 1, &bent, y)));
    }
    return mean_test_z(test, &w->on.split);
}

/* The noise of counts is Poisson's. That of amounts grows faster, and under Poisson's loss their
 * few largest would decide the fit. In scratch memory. */
static const loss_kind *log_loss_for(job *work, const training_set *w) {
    loss_kind *loss = scratch_new(work, 1, 1, sizeof *loss);
    double power = tweedie_power(&w->rows, w->first_output);
    if (!loss || power <= LEAST_AMOUNT_POWER)
        return &POISSON_LOSS;
    *loss = TWEEDIE_LOSS;
    loss->power = power;
    return loss;
}

additive_model try_log_link(job *work, training_set *w, additive_model plain) {
    if (w->rows.classes || setting_given(w->set, PARAM_LOSS) || !w->on.split.count ||
        w->on.targets.cols > 1 || end_of(&w->rows, w->first_output, 1).value < 0 ||
        !has_long_tail(w, 0))
        return plain;
    double ratio = w->scales[0] / w->centres[0];
    training_set_use_loss(work, w, log_loss_for(work, w));
    additive_model logged = fit_effects(work, w);
    const double *logs = logged.held_out.at, *straight = plain.held_out.at;
    double z = job_ok(work) ? gain_z(w, &POISSON_LOSS, logs, straight, ratio) : -INFINITY;
    /* Under a heavy tail only the loss for amounts can show a gain. But it cares little for the
     * large rows, so those must not be fitted worse. */
    bool better = z > GAIN_Z || (z > 0 && gain_z(w, w->on.loss, logs, straight, ratio) > GAIN_Z);
    effects_free(better ? &plain.terms : &logged.terms);
    if (!better)
        training_set_use_loss(work, w, &SQUARED_LOSS);
    return better ? logged : plain;
}

additive_model narrow_loss(job *work, training_set *w, additive_model effects) {
    /* Where most rows are fitted exactly, the others must still be able to pull. */
    static const double LEAST_SCALE = 0.01;
    size_t rows = w->rows.rows;
    loss_kind *loss = loss_is_robust(w->on.loss) ? scratch_new(work, 1, 1, sizeof *loss) : NULL;
    double *errors = loss ? scratch_doubles(work, rows, 1) : NULL;
    if (!errors)
        return effects;
    for (size_t i = 0; i < rows; i++)
        errors[i] = w->on.targets.at[i] - effects.held_out.at[i];
    *loss = *w->on.loss;
    loss->scale = fmax(robust_deviation(work, errors, rows, 1, 0), LEAST_SCALE);
    w->on.loss = loss;
    effects_free(&effects.terms);
    return fit_effects(work, w);
}
