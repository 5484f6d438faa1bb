#include "ensemble/link_choice.h"

#include "base/variance.h"
#include "data/matrix.h"
#include "ensemble/limits.h"
#include "solvers/fitted_loss.h"
#include "validation/mean_test.h"

/* The z-score of the gain at which a log link is kept. */
static const double GAIN_Z = 2;

/* Effects that multiply give y a long upper tail. Without one, a gain is more likely from an
 * interaction, which the other members follow without the risk of an exponential. */
static const double LEAST_SKEWNESS = 1;
/* When links are compared, a prediction below this share of the mean is raised to it. */
static const double LEAST_MEAN = 0.05;

/* Where y's deviation is less than this share of its mean, a logarithm is as good as straight, and
 * would only cost digits. */
static const double LEAST_VARIATION = 0.01;

/* Below this power, the noise is nearer to that of counts than to that of amounts. */
static const double LEAST_AMOUNT_POWER = 1.5;

bool has_long_tail(const training_set *w, size_t r) {
    double weight = 0, third = 0;
    for (size_t i = 0; i < w->on.targets.rows; i++) {
        weight += w->on.weights[i];
        third += w->on.weights[i] * pow(dense_row(w->on.targets, i)[r], 3);
    }
    return third / weight >= LEAST_SKEWNESS;
}

/* How much lower a held-out deviance is with the second logarithms of the means than with the
 * first. Like the squared error it is least at the true mean, but a few large rows do not decide
 * it. The training set must have a log link. */
static double gain_z(const training_set *w, const loss_kind *judge, const double *first,
                     const double *second) {
    mean_test test = {0};
    for (size_t i = 0; i < w->rows.rows; i++) {
        const double *y = &w->on.targets.at[i];
        double before = fmax(first[i], log(LEAST_MEAN)), after = fmax(second[i], log(LEAST_MEAN));
        mean_test_add(&test, w->on.weights[i] * (loss_deviance(judge, 1, &before, y) -
                                                 loss_deviance(judge, 1, &after, y)));
    }
    return mean_test_z(test, &w->on.split);
}

/* Whole numbers that go down to 1, as amounts in whole units hardly do. */
static bool are_counts(const dataset *rows, size_t output) {
    bool whole = true, has_one = false;
    for (size_t i = 0; i < rows->rows && whole; i++) {
        double y = matrix_at(rows->y, dataset_source_row(rows, i), output);
        whole = y == floor(y);
        has_one |= y == 1;
    }
    return whole && has_one;
}

/* The noise of counts is Poisson's. That of amounts grows faster, and under Poisson's loss their
 * few largest would decide the fit. In scratch memory. */
static const loss_kind *log_loss_for(job *work, const training_set *w) {
    loss_kind *loss = scratch_new(work, 1, 1, sizeof *loss);
    double power = tweedie_power(&w->rows, w->first_output);
    if (!loss || power <= LEAST_AMOUNT_POWER || are_counts(&w->rows, w->first_output))
        return &POISSON_LOSS;
    *loss = TWEEDIE_LOSS;
    loss->power = power;
    return loss;
}

bool may_be_logged(const training_set *w) {
    return !has_negative_target(w, w->first_output) && *w->scales > LEAST_VARIATION * *w->centres;
}

/* Tweedie's power comes from the spread of y, which may be the signal's and not the noise's. Then
 * it spends the fit on the small rows, and Poisson's loss predicts clearly better. */
static additive_model try_poisson(job *work, training_set *w, additive_model amounts) {
    const loss_kind *tweedie = w->on.loss;
    training_set_use_loss(work, w, &POISSON_LOSS);
    additive_model counts = fit_effects(work, w);
    double z = job_ok(work) ? gain_z(w, &POISSON_LOSS, amounts.held_out.at, counts.held_out.at) : 0;
    bool better = z > GAIN_Z;
    effects_free(better ? &amounts.terms : &counts.terms);
    if (!better)
        training_set_use_loss(work, w, tweedie);
    return better ? counts : amounts;
}

additive_model try_log_link(job *work, training_set *w, additive_model plain) {
    if (w->rows.classes || setting_given(w->set, PARAM_LOSS) || !w->on.split.count ||
        w->on.targets.cols > 1 || !may_be_logged(w) || !has_long_tail(w, 0))
        return plain;
    double ratio = w->scales[0] / w->centres[0], *straight = scratch_doubles(work, w->rows.rows, 1);
    for (size_t i = 0; i < w->rows.rows && straight; i++)
        straight[i] = log(fmax(1 + ratio * plain.held_out.at[i], LEAST_MEAN));
    training_set_use_loss(work, w, log_loss_for(work, w));
    additive_model logged = fit_effects(work, w);
    const double *logs = logged.held_out.at;
    double z = job_ok(work) ? gain_z(w, &POISSON_LOSS, straight, logs) : -INFINITY;
    /* Under a heavy tail only the loss for amounts can show a gain. But it cares little for the
     * large rows, so those must not be fitted worse. */
    bool better = z > GAIN_Z || (z > 0 && gain_z(w, w->on.loss, straight, logs) > GAIN_Z);
    effects_free(better ? &plain.terms : &logged.terms);
    if (!better) {
        training_set_use_loss(work, w, &SQUARED_LOSS);
        return plain;
    }
    return w->on.loss == &POISSON_LOSS ? logged : try_poisson(work, w, logged);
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
