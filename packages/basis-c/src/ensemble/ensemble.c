#include "ensemble/ensemble.h"

#include <float.h>

#include "data/table.h"
#include "ensemble/all_rows.h"
#include "ensemble/exposure.h"
#include "ensemble/fit_decisions.h"
#include "ensemble/fit_errors.h"
#include "ensemble/forecast.h"
#include "ensemble/group_levels.h"
#include "ensemble/limits.h"
#include "ensemble/link_choice.h"
#include "ensemble/pairs.h"
#include "ensemble/periods.h"
#include "ensemble/record.h"
#include "ensemble/row_ids.h"
#include "ensemble/special_days.h"
#include "ensemble/strays.h"
#include "ensemble/texts.h"
#include "ensemble/time_order.h"
#include "ensemble/totals.h"
#include "members/exposure_member.h"
#include "solvers/fitted_loss.h"
#include "training/clusters.h"
#include "training/pair_screening.h"
#include "training/rows.h"
#include "training/screening.h"

/* A few outputs of a regressor are fitted apart, each with its own loss and variances. So are more
 * if they are series, each of which has its own cycles and memory. */
enum { MAX_OUTPUTS_APART = 4, MAX_SERIES_APART = 32 };

/* Moves the members into the model, in the units of y. */
static void hand_over(job *work, const training_set *w, horizon valid, member_sum *own,
                      const ensemble *model) {
    size_t outputs = w->on.targets.cols;
    bool logged = w->on.loss->link == LINK_LOG;
    for (size_t r = 0; r < outputs && job_ok(work); r++) {
        size_t output = w->first_output + r;
        model->sum->intercepts[output] = logged ? log(w->scales[r]) : w->centres[r] + w->on.base[r];
        if (model->after->links)
            model->after->links[output] = link_of(w, output);
    }
    for (size_t k = 0; k < own->count && job_ok(work); k++) {
        member *part = &own->members[k];
        part->first_output += w->first_output;
        part->valid = valid;
        if (!logged)
            part->kind->scale(work, part, w->scales);
        sum_append(work, model->sum, part);
    }
    sum_free(own);
}

/* Gives each of a regressor's outputs the distribution of its errors. */
static void add_error_models(job *work, const fitted_side *side, const column_variances *variances,
                             error_model common, response *after) {
    dense trained = training_scores(work, &side->set, &side->members);
    for (size_t r = 0; r < side->set.on.targets.cols && job_ok(work); r++) {
        error_model made = fit_error_model(work, side, r, trained, variances);
        made.valid = common.valid;
        made.distant = common.distant;
        response_append(work, after, &made);
    }
}

/* Adds all that applies on one side of a horizon to the model. */
static void add_side(job *work, fitted_side *side, horizon valid, const ensemble *model) {
    if (side->set.rows.roles->exposure)
        expose_side(work, side->set.all_rows->y, side);
    if (valid.side != SIDE_BEYOND && job_ok(work))
        count_all_rows(work, side);
    if (!job_ok(work))
        return;
    const training_set *w = &side->set;
    stacked *fitted = &side->fitted;
    member_sum *own = &side->members;
    main_kernel kernel = side->kernel;
    if (!w->rows.classes && valid.side != SIDE_BEYOND && job_ok(work)) {
        bounds *limits = model->after->limits + w->first_output;
        for (size_t r = 0; r < w->on.targets.cols; r++)
            limits[r] = limits_of(w, r, fitted->held_out, valid.side != SIDE_BOTH);
        keep_totals(work, w, limits, own, fitted);
    }
    if (job_ok(work))
        record_fit(work, w, fitted, valid.side, model->training, model->report);
    if (w->rows.classes && valid.side != SIDE_BEYOND && job_ok(work))
        fit_decisions(work, w, fitted->held_out, model->after);
    bool judged = w->on.split.count > 0 && job_ok(work);
    double beyond_trend = 0;
    column_variances variances =
        judged ? fit_variances(work, w, own, &beyond_trend) : (column_variances){0};
    if (judged && !w->rows.classes && job_ok(work)) {
        error_model common = {.valid = valid};
        if (kernel.model) {
            common.distant = fit_kernel_variance(work, w, fitted, &own->members[kernel.position],
                                                 kernel.model->noise_ratio, beyond_trend);
            common.distant.member = model->sum->count + kernel.position;
        }
        add_error_models(work, side, &variances, common, model->after);
    }
    if (w->rows.classes && valid.side != SIDE_BEYOND)
        model->sum->variances = variances;
    else
        memory_free(variances.each);
    bool grouped = w->on.split.groups && valid.side != SIDE_BEYOND && job_ok(work);
    member levels = grouped ? fit_group_levels(work, w, own) : (member){0};
    sum_append(work, own, &levels);
    hand_over(work, w, valid, own, model);
}

/* Takes over the effects. */
static fitted_side fit_side(job *work, const training_set *w, additive_model effects,
                            const stacked *earlier) {
    fitted_side side = {.set = *w, .fitted = {effects, .count = 0}};
    if (job_ok(work))
        side.fitted = stack_learners(work, w, effects, earlier);
    return side;
}

static void add_stacked_side(job *work, fitted_side *side, horizon valid, const ensemble *model) {
    if (!job_ok(work))
        return;
    side->members = stacked_members(work, &side->set, &side->fitted, &side->kernel);
    add_side(work, side, valid, model);
}

/* Labels have no level to carry forward. Their learners are weighed by forecasting later periods.
 */
static fitted_side fit_forward(job *work, const training_set *w, horizon along,
                               const stacked *earlier) {
    training_set later = training_set_regrouped(work, w, group_by_period(work, &w->rows, along));
    return fit_side(work, &later, job_ok(work) ? fit_effects(work, &later) : (additive_model){0},
                    earlier);
}

/* The training set of these rows, in folds that suit them, and its effects under the plain loss. */
static additive_model start_fit(job *work, const settings *set, const ensemble_rows *rows,
                                size_t first, size_t count, training_set *w) {
    *w = training_set_screened(work, set, &rows->working, first, count, rows->together);
    w->all_rows = rows->all;
    w->sampled = rows->sampled;
    w->draw = rows->draw;
    grouping clusters = job_ok(work) && w->on.split.count && !rows->together.groups
                            ? find_clusters(work, w)
                            : (grouping){0};
    if (clusters.groups)
        *w = training_set_regrouped(work, w, clusters);
    if (job_ok(work) && w->on.split.count)
        add_lags(work, w);
    if (job_ok(work) && !w->rows.classes)
        training_set_use_loss(work, w, rows->loss);
    return job_ok(work) ? fit_effects(work, w) : (additive_model){0};
}

/* Starts again if some rows are strays. */
static additive_model drop_strays(job *work, ensemble_rows rows, training_set *w,
                                  additive_model effects, fit_report *report) {
    if (w->rows.classes || setting_given(w->set, PARAM_LOSS) || !w->on.split.count)
        return effects;
    rows.working = without_strays(work, w, &effects);
    if (rows.working.rows == w->rows.rows || !job_ok(work))
        return effects;
    report_add_note(work, report, (note){NOTE_STRAY_TARGETS, 0, w->rows.rows - rows.working.rows});
    effects_free(&effects.terms);
    rows.together = given_groups(work, &rows.working);
    return start_fit(work, w->set, &rows, w->first_output, w->on.targets.cols, w);
}

static size_t fit_in_steps(job *work, const settings *set, const ensemble_rows *rows, size_t first,
                           size_t step, const ensemble *model);

/* Returns what ensemble_fit does. */
static size_t fit_outputs(job *work, const settings *set, const ensemble_rows *rows, size_t first,
                          size_t count, const ensemble *model) {
    scratch_mark mark = scratch_top(work);
    size_t earlier_notes = model->report->note_count;
    training_set w;
    additive_model effects = start_fit(work, set, rows, first, count, &w);
    effects = job_ok(work) ? drop_strays(work, *rows, &w, effects, model->report) : effects;
    effects = job_ok(work) ? try_log_link(work, &w, effects) : effects;
    effects = job_ok(work) ? narrow_loss(work, &w, effects) : effects;
    size_t plain = w.count;
    effects = job_ok(work) ? add_periods(work, &w, effects) : effects;
    bool periodic = w.count > plain;
    effects = job_ok(work) ? add_special_days(work, &w, effects) : effects;
    effects = job_ok(work) ? drop_row_id(work, &w, effects, model->report) : effects;
    horizon valid = job_ok(work) ? find_time_order(work, &w, &effects) : (horizon){0};
    if ((periodic || valid.side != SIDE_BOTH) && !w.rows.classes && count > 1 &&
        count <= MAX_SERIES_APART) {
        effects_free(&effects.terms);
        scratch_release(work, mark);
        model->report->note_count = earlier_notes;
        return fit_in_steps(work, set, rows, first, 1, model);
    }
    effects = job_ok(work) ? try_pairs(work, &w, effects, valid) : effects;
    if (valid.side == SIDE_BOTH && job_ok(work))
        drop_idle_row_id(&w, &effects);
    bool ordered = valid.side == SIDE_WITHIN && job_ok(work),
         levelled = ordered && can_forecast(&w);
    /* The levels are those of the last times, so they say nothing of the times before the first. */
    valid.first = levelled ? -DBL_MAX : valid.first;
    horizon later = valid;
    later.side = SIDE_BEYOND;
    fitted_side beyond = levelled ? fit_forecast(work, &w, &effects, later) : (fitted_side){0};
    fitted_side within = fit_side(work, &w, effects, NULL);
    add_stacked_side(work, &within, valid, model);
    if (levelled && job_ok(work)) {
        add_side(work, &beyond, later, model);
    } else if (ordered && job_ok(work)) {
        beyond = fit_forward(work, &w, later, &within.fitted);
        add_stacked_side(work, &beyond, later, model);
    }
    size_t landmarks = 0;
    for (size_t k = 0; k < within.fitted.count && !landmarks; k++)
        landmarks = within.fitted.models[k].base.landmarks;
    side_free(&within);
    side_free(&beyond);
    scratch_release(work, mark);
    return landmarks;
}

/* Fits the outputs from `first` on, `step` of them at a time. */
static size_t fit_in_steps(job *work, const settings *set, const ensemble_rows *rows, size_t first,
                           size_t step, const ensemble *model) {
    size_t landmarks = 0;
    for (; first < rows->all->outputs && job_ok(work); first += step) {
        size_t own = fit_outputs(work, set, rows, first, step, model);
        landmarks = landmarks ? landmarks : own;
    }
    return landmarks;
}

/* The working rows, with their word scores and, under an exposure, their rates. */
static ensemble_rows choose_rows(job *work, dataset *rows, const settings *set,
                                 const loss_kind *loss, profile *training) {
    dataset given = *rows;
    if (rows->roles->exposure)
        *rows = exposed_rows(work, rows, rows->roles->exposure - 1);
    if (!job_ok(work))
        return (ensemble_rows){0};
    ensemble_rows chosen = ensemble_rows_of(work, rows, set->values[PARAM_SEED]);
    chosen.loss = loss;
    if (rows->roles->exposure && job_ok(work))
        chosen.working = rates_of(work, &chosen.working, loss);
    if (job_ok(work))
        find_texts(work, set, &chosen);
    if (rows->schema->word_scores && table_attach(work, &given, false)) {
        rows->readers = given.readers;
        rows->inputs = given.inputs;
    }
    bool some_left_out = chosen.sampled || rows->rows < given.rows;
    if (job_ok(work))
        profile_count(work, training, &given, some_left_out ? &given : &chosen.working);
    /* The other rows have neither held-out word scores nor rates, so no learner may go back to
     * them. */
    chosen.sampled &= !rows->schema->word_scores && !rows->roles->exposure;
    return chosen;
}

size_t ensemble_fit(job *work, dataset *rows, const settings *set, ensemble model) {
    size_t outputs = rows->outputs;
    job_stage(work, "fitting", 0);
    model.sum->intercepts = memory_doubles(work, outputs, 1);
    model.after->links = rows->classes ? NULL : memory_new(work, outputs, 1, sizeof(link_kind));
    model.after->limits = rows->classes ? NULL : memory_new(work, outputs, 1, sizeof(bounds));
    model.report->baselines = memory_doubles(work, model.training->error_width, 1);
    /* An exposure implies a log link. */
    settings own = *set;
    if (rows->roles->exposure)
        setting_fill(&own, PARAM_LOSS, TARGET_POISSON);
    set = &own;
    loss_kind loss = loss_for_rows(set, rows);

    ensemble_rows chosen = choose_rows(work, rows, set, &loss, model.training);
    /* Two classes need one score: the first class's stays 0. */
    size_t first = rows->classes && outputs == 2, step = outputs - first;
    if (!rows->classes && (outputs <= MAX_OUTPUTS_APART || !loss_of(set)->is_quadratic))
        step = 1;
    return job_ok(work) ? fit_in_steps(work, set, &chosen, first, step, &model) : 0;
}
