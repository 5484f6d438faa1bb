/* Each level gets the value that a random effect would have,
 *
 *     Σ ω·residual / (Σ ω·curvature + λ·mean curvature),
 *
 * where λ is the variance of the residuals within groups over that between them.
 */
#include "ensemble/group_levels.h"

#include "members/effects_member.h"

/* Below this correlation within groups, their residuals are little more than noise. */
static const double LEAST_CORRELATION = 0.1;
/* Under a link, one Newton step from a confident mistake would go much too far. */
static const double MAX_LINKED_STEP = 3;

/* Whether no level has rows in two groups. */
static bool names_groups(job *work, const training_set *w, const training_variable *of) {
    size_t *groups = scratch_new(work, of->levels, 1, sizeof *groups);
    for (size_t i = 0; i < w->rows.rows && groups; i++) {
        if (isnan(of->values[i]))
            continue;
        size_t *group = &groups[(size_t)of->values[i]];
        if (*group && *group != w->on.split.groups[i] + 1)
            return false;
        *group = w->on.split.groups[i] + 1;
    }
    return groups != NULL;
}

static void fit_levels(job *work, const training_set *w, const training_variable *of,
                       dense residuals, dense curvatures, double ratio, double *values) {
    size_t outputs = residuals.cols;
    double *totals = scratch_doubles(work, of->levels, outputs);
    double *counts = scratch_doubles(work, of->levels, 1);
    double limit = w->on.loss->link == LINK_IDENTITY ? INFINITY : MAX_LINKED_STEP;
    for (size_t i = 0; i < residuals.rows && job_ok(work); i++) {
        if (isnan(of->values[i]))
            continue;
        size_t level = (size_t)of->values[i];
        double weight = w->on.weights[i];
        counts[level] += weight;
        kernels_f64()->add_scaled(values + level * outputs, weight, dense_row(residuals, i),
                                  outputs);
        kernels_f64()->add_scaled(totals + level * outputs, weight, dense_row(curvatures, i),
                                  outputs);
    }
    for (size_t at = 0; at < of->levels * outputs && job_ok(work); at++)
        if (totals[at] > 0)
            values[at] =
                fmax(-limit,
                     fmin(values[at] / (totals[at] * (1 + ratio / counts[at / outputs])), limit));
}

member fit_group_levels(job *work, const training_set *w, const member_sum *sum) {
    const folded_targets *on = &w->on;
    size_t rows = w->rows.rows, outputs = on->targets.cols;
    scratch_mark mark = scratch_top(work);
    const training_variable *id = NULL;
    for (const training_variable *of = w->variables; of < w->variables + w->count; of++)
        if (!of->of.pair && of->levels > (id ? id->levels : 0) && names_groups(work, w, of))
            id = of;
    dense scores = scores_scratch(work, id ? rows : 0, outputs),
          residuals = scores_scratch(work, scores.rows, outputs),
          curvatures = scores_scratch(work, scores.rows, outputs);
    if (id && job_ok(work))
        sum_scores(work, sum, &w->rows, 0, scores);
    for (size_t i = 0; i < scores.rows && job_ok(work); i++) {
        kernels_f64()->add_scaled(dense_row(scores, i), 1, on->base, outputs);
        loss_gradients(on->loss, 1, outputs, dense_row(scores, i), dense_row(on->targets, i), NULL,
                       dense_row(residuals, i), dense_row(curvatures, i));
    }
    double correlation =
        id && job_ok(work) ? intraclass_correlation(&on->split, rows, residuals.at, outputs) : 0;
    member part = {0};
    if (correlation >= LEAST_CORRELATION) {
        effect_sum terms = {1, outputs, memory_new(work, 1, 1, sizeof(effect)),
                            memory_doubles(work, outputs, 1)};
        if (job_ok(work)) {
            *terms.terms = (effect){.of = variable_copy(work, &id->of),
                                    .slots = id->levels + 1,
                                    .values = memory_doubles(work, id->levels + 1, outputs)};
            fit_levels(work, w, id, residuals, curvatures, (1 - correlation) / correlation,
                       terms.terms->values);
        }
        part = effects_member_of(work, &terms);
    }
    scratch_release(work, mark);
    return part;
}
