#include "ensemble/fit_profile.h"

#include "ensemble/link_choice.h"

/* For classes the log loss, and otherwise the root mean square, in the units of y. */
static double held_out_error(const workset *w, dense scores, size_t r) {
    const folded_targets *on = &w->on;
    bool labels = loss_is_for_labels(on->loss);
    link_kind link = labels ? LINK_IDENTITY : link_of(w, w->first_output + r);
    double sum = 0, weight = 0;
    for (size_t i = 0; i < scores.rows; i++) {
        const double *score = dense_row(scores, i), *target = dense_row(on->targets, i);
        double mean = link == LINK_LOG     ? exp(score[r])
                      : link == LINK_FLOOR ? fmax(score[r], -w->centres[r] / w->scales[r])
                                           : score[r];
        sum += on->weights[i] * (labels ? loss_value(on->loss, scores.cols, score, target)
                                        : pow(target[r] - mean, 2));
        weight += on->weights[i];
    }
    return !scores.rows ? NAN : labels ? sum / weight : w->scales[r] * sqrt(sum / weight);
}

/* The terms of one column are taken to be independent. */
static void add_errors(const workset *w, const effect *term, double gain, profile *all) {
    column_profile *of = profile_find(all, term->of.column);
    const schema *table = w->rows.schema;
    size_t outputs = w->rows.classes ? 1 : w->on.targets.cols;
    for (size_t slot = 0; slot < profile_slots(&table->column[of->column]); slot++) {
        double error = 0;
        double *to = of->errors + slot * all->error_width + (w->rows.classes ? 0 : w->first_output);
        term_add(term, 1, profile_cell(of, table, slot), &error);
        for (size_t r = 0; r < outputs; r++)
            to[r] = hypot(to[r], gain * error * (loss_has_log_link(w->on.loss) ? 1 : w->scales[r]));
    }
}

void fit_profile(const workset *w, const weighed *fitted, profile *all) {
    const entrant *effects = fitted->entrants;
    for (size_t t = 0; t < effects->errors.count; t++)
        add_errors(w, &effects->errors.terms[t], effects->temperature, all);
    if (w->rows.classes)
        all->held_out_errors[0] = held_out_error(w, fitted->held_out, 0);
    for (size_t r = 0; r < w->on.targets.cols && !w->rows.classes; r++)
        all->held_out_errors[w->first_output + r] = held_out_error(w, fitted->held_out, r);
}
