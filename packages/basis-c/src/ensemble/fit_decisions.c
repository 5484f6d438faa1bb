#include "ensemble/fit_decisions.h"

#include <float.h>

#include "params/scalar.h"
#include "validation/conformal.h"
#include "validation/sample.h"

/* Class weights steer the fit, but the rows to come will not have them. */
static double *plain_weights(job *work, const training_set *w, size_t count) {
    double *weights = scratch_doubles(work, count, 1);
    const double *by_class = w->rows.class_weights;
    for (size_t i = 0; i < count && weights; i++)
        weights[i] = w->on.weights[i] / (by_class ? by_class[dataset_class(&w->rows, i)] : 1);
    return weights;
}

/* F1 is that of the second class, which among numbers and booleans is the positive one. The order
 * of texts is an accident, as with "bad" and "good", so there a rare first class is what is sought.
 */
static size_t sought_class(const training_set *w, const double all[2]) {
    const label_table *labels = &w->rows.schema->labels;
    return !(labels->count && labels->values->type == SCALAR_TEXT && 2 * all[0] < all[1]);
}

/* Each has the weight of the first class's rows, and of the second's. */
static double merit(const training_set *w, const double flagged[2], const double all[2]) {
    if (!setting_is(w->set, PARAM_THRESHOLD, THRESHOLD_F1))
        return flagged[1] / all[1] - flagged[0] / all[0];
    size_t sought = sought_class(w, all);
    double hits = sought ? flagged[1] : all[0] - flagged[0];
    return 2 * hits / (2 * hits + flagged[0] + all[1] - flagged[1]);
}

/* Flags the rows one by one, from the highest score down. */
static double tune_threshold(job *work, const training_set *w, dense held_out,
                             const double *weights) {
    weighted_value *ranked = scratch_new(work, held_out.rows, 1, sizeof *ranked);
    if (!ranked)
        return 0;
    double all[2] = {0}, flagged[2] = {0};
    for (size_t i = 0; i < held_out.rows; i++) {
        ranked[i] = (weighted_value){*dense_row(held_out, i), (double)i};
        all[dataset_class(&w->rows, i)] += weights[i];
    }
    sort_weighted(ranked, held_out.rows);
    /* Where the held-out rows lack a class, no cut is better than another, and this one stays. */
    double best = 0, threshold = 0.5;
    for (size_t place = held_out.rows; place-- > 0;) {
        size_t row = (size_t)ranked[place].weight;
        double score = ranked[place].value, next = place ? ranked[place - 1].value : -INFINITY;
        flagged[dataset_class(&w->rows, row)] += weights[row];
        if (next < score && merit(w, flagged, all) > best) {
            best = merit(w, flagged, all);
            threshold = (link_mean(LINK_LOGIT, score) + link_mean(LINK_LOGIT, next)) / 2;
        }
    }
    return fmax(DBL_MIN, fmin(threshold, 1 - DBL_EPSILON));
}

void fit_decisions(job *work, const training_set *w, dense held_out, response *after) {
    if (threshold_is_tuned(w->set) && !held_out.rows)
        job_reject(
            work,
            "choosing a threshold needs at least %d distinct rows; give a probability instead",
            MIN_ROWS_TO_JUDGE);
    scratch_mark mark = scratch_top(work);
    const double *weights = plain_weights(work, w, held_out.rows);
    dense surprises = scores_scratch(work, held_out.rows, 1);
    for (size_t i = 0; i < held_out.rows && job_ok(work); i++)
        surprises.at[i] = loss_deviance(w->on.loss, held_out.cols, dense_row(held_out, i),
                                        dense_row(w->on.targets, i));
    after->surprises = error_quantiles_new(work, surprises, weights);
    if (threshold_is_tuned(w->set))
        after->tuned_threshold = tune_threshold(work, w, held_out, weights);
    scratch_release(work, mark);
}
