#include "ensemble/record.h"

#include <stdio.h>

#include "ensemble/leaks.h"
#include "ensemble/limits.h"
#include "validation/mean_test.h"

/* Leaks are sought only if the model's error is below this share of a constant's. */
static const double LEAKING_ERROR = 0.7;
/* Above this share the model has no skill, unless its gain has this z-score. The stack was weighed
 * on the same rows, so pure noise would pass the usual 2 about once in eight fits. */
static const double SKILFUL_ERROR = 0.9, SKILFUL_Z = 3;

/* For classes the log loss, and otherwise the root mean square, in the units of y. NAN without
 * rows, or if it overflows. */
static double held_out_error(const training_set *w, dense scores, size_t r) {
    const folded_targets *on = &w->on;
    bool labels = loss_is_for_labels(on->loss);
    link_kind link = labels ? LINK_IDENTITY : link_of(w, w->first_output + r);
    double sum = 0, weight = 0;
    for (size_t i = 0; i < scores.rows; i++) {
        const double *score = dense_row(scores, i), *target = dense_row(on->targets, i);
        double mean = link == LINK_LOG     ? exp(score[r])
                      : link == LINK_FLOOR ? fmax(score[r], -w->centres[r] / w->scales[r])
                                           : score[r];
        sum += on->weights[i] * (labels ? loss_deviance(on->loss, scores.cols, score, target)
                                        : pow(target[r] - mean, 2));
        weight += on->weights[i];
    }
    double error = labels ? sum / weight : w->scales[r] * sqrt(sum / weight);
    return isfinite(error) ? error : NAN;
}

/* The terms of one column are taken to be independent, and its pairs to average out. */
static void add_errors(const training_set *w, const effect *term, double gain, profile *all) {
    column_profile *of = profile_find(all, term->of.column);
    const schema *table = w->rows.schema;
    size_t outputs = w->rows.classes ? 1 : w->on.targets.cols;
    for (size_t slot = 0; slot < profile_slots(&table->column[of->column]); slot++) {
        double error = 0;
        double *to = of->errors + slot * all->error_width + (w->rows.classes ? 0 : w->first_output);
        /* A slot of a text is a level, and no word score. The error at a score of 0 stands in. */
        double cell = term->of.kind == VARIABLE_WORDS ? 0 : profile_cell(of, table, slot);
        term_add(term, 1, one_cell(cell), &error);
        for (size_t r = 0; r < outputs; r++)
            to[r] = hypot(to[r], gain * error * (w->on.loss->link == LINK_LOG ? 1 : w->scales[r]));
    }
}

/* Over all the outputs that were fitted together. */
static double joint_error(const training_set *w, dense scores) {
    size_t count = w->rows.classes ? 1 : scores.cols;
    double error = 0;
    for (size_t r = 0; r < count; r++)
        error = hypot(error, held_out_error(w, scores, r) / sqrt((double)count));
    return error;
}

/* The z-score of the held-out gain over a constant, for output `r` or for all the classes. */
static double gain_z(const training_set *w, dense scores, size_t r) {
    const folded_targets *on = &w->on;
    size_t width = w->rows.classes ? scores.cols : 1;
    mean_test test = {0};
    for (size_t i = 0; i < scores.rows; i++) {
        const double *target = dense_row(on->targets, i) + r;
        mean_test_add(&test,
                      on->weights[i] *
                          (loss_deviance(on->loss, width, on->base + r, target) -
                           loss_deviance(on->loss, width, dense_row(scores, i) + r, target)));
    }
    return mean_test_z(test, &on->split);
}

/* The z-score of the tendency for a regressor's score and its target to be above the mean together.
 * Under heavy tails a few rows decide the loss, and only this can show skill. */
static double agreement_z(const training_set *w, dense scores, size_t r) {
    double mean = base_mean(&w->on, r), high_scores = 0, high_targets = 0;
    for (size_t i = 0; i < scores.rows; i++) {
        high_scores += (dense_row(scores, i)[r] > w->on.base[r]) / (double)scores.rows;
        high_targets += (dense_row(w->on.targets, i)[r] > mean) / (double)scores.rows;
    }
    mean_test test = {0};
    for (size_t i = 0; i < scores.rows; i++)
        mean_test_add(&test, ((dense_row(scores, i)[r] > w->on.base[r]) - high_scores) *
                                 ((dense_row(w->on.targets, i)[r] > mean) - high_targets));
    return mean_test_z(test, &w->on.split);
}

/* `left` is the share of the constant's error that the model leaves, and NAN if that is unknown. */
static void note_extremes(job *work, const training_set *w, dense scores, size_t r, double left,
                          fit_report *report) {
    /* A table's only column is meant to predict y. */
    if (left < LEAKING_ERROR && w->rows.schema->columns > 1)
        note_leaks(work, w, r, report);
    if (!(left > SKILFUL_ERROR && gain_z(w, scores, r) < SKILFUL_Z) ||
        (!w->rows.classes && agreement_z(w, scores, r) > SKILFUL_Z))
        return;
    note *earlier = report_find_note(report, NOTE_NO_SKILL, 0);
    if (earlier)
        earlier->count++;
    else
        report_add_note(work, report, (note){NOTE_NO_SKILL, 0, 1});
}

void record_fit(job *work, const training_set *w, const stacked *fitted, horizon_side side,
                profile *all, fit_report *report) {
    size_t first = w->rows.classes ? 0 : w->first_output;
    const training_set *weighed_on = fitted->weighed_on ? fitted->weighed_on : w;
    if (w->on.loss->deviance == TWEEDIE_LOSS.deviance && !report->tweedie_power)
        report->tweedie_power = w->on.loss->power;
    for (const stacked_model *each = fitted->models; each < fitted->models + fitted->count;
         each++) {
        tried_model tried = {"", first, side, each->weight,
                             joint_error(weighed_on, each->held_out)};
        snprintf(tried.name, sizeof tried.name, "%s", each->source->name);
        report_add_model(work, report, tried);
    }
    /* Too few rows for any folds get the effects alone. */
    if (!fitted->count)
        report_add_model(work, report, (tried_model){"effects", first, side, 1, NAN});
    if (side == SIDE_BEYOND)
        return;
    for (size_t t = 0; t < fitted->effects.errors.count; t++)
        if (!fitted->effects.errors.terms[t].of.pair)
            add_errors(w, &fitted->effects.errors.terms[t], fitted->temperature, all);
    dense constant = {(double *)w->on.base, fitted->held_out.rows, fitted->held_out.cols, 0};
    for (size_t r = 0; r < (w->rows.classes ? 1 : constant.cols); r++) {
        all->held_out_errors[first + r] = held_out_error(w, fitted->held_out, r);
        report->baselines[first + r] = held_out_error(w, constant, r);
        note_extremes(work, w, fitted->held_out, r,
                      all->held_out_errors[first + r] / report->baselines[first + r], report);
    }
}
