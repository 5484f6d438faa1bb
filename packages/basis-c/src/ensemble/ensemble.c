#include "ensemble/ensemble.h"

#include "ensemble/clusters.h"
#include "ensemble/fit_profile.h"
#include "ensemble/fit_spread.h"
#include "ensemble/group_levels.h"
#include "ensemble/link_choice.h"
#include "ensemble/periods.h"
#include "ensemble/rows.h"
#include "ensemble/screening.h"
#include "ensemble/time_order.h"
#include "ensemble/trends.h"

/* A few outputs of a regressor are fitted apart, each with its own loss and variances. */
enum { MAX_OUTPUTS_APART = 4 };

typedef struct assembly {
    member_sum *sum;
    response *after;
    profile *training;
    size_t landmarks;
} assembly;

/* The members that have a weight, and which of them is the heaviest kernel. */
static member_sum collect(job *work, weighed *fitted, const entrant **kernel, size_t *position) {
    member_sum own = {0};
    for (entrant *each = fitted->entrants; each < fitted->entrants + fitted->count; each++) {
        if (member_is_kernel(&each->part) && (!*kernel || each->weight > (*kernel)->weight)) {
            *kernel = each;
            *position = own.count;
        }
        if (each->part.kind)
            sum_append(work, &own, &each->part);
        for (size_t p = 0; p < each->patches.count; p++)
            sum_append(work, &own, &each->patches.members[p]);
        sum_free(&each->patches);
    }
    return own;
}

/* Moves the members into the model, in the units of y. */
static void hand_over(job *work, const workset *w, horizon valid, member_sum *own,
                      assembly *model) {
    size_t outputs = w->on.targets.cols;
    bool logged = loss_has_log_link(w->on.loss);
    for (size_t r = 0; r < outputs && job_ok(work); r++) {
        size_t output = w->first_output + r;
        model->sum->intercepts[output] = logged ? log(w->scales[r]) : w->centres[r] + w->on.base[r];
        if (model->after->links)
            model->after->links[output] = link_of(w, output);
    }
    for (size_t k = 0; k < own->count && job_ok(work); k++) {
        member *part = &own->members[k];
        part->first_output = w->first_output;
        part->valid = valid;
        if (!logged)
            part->kind->scale(work, part, w->scales);
        sum_append(work, model->sum, part);
    }
    sum_free(own);
}

/* Fits all that applies on one side of a horizon. Takes over the effects. `earlier` is as for
 * weigh_members, and so is the result, whose map the caller releases. */
static entrant fit_side(job *work, const workset *w, entrant effects, horizon valid,
                        const entrant *earlier, assembly *model) {
    weighed fitted = weigh_members(work, w, effects, earlier);
    keep_monotone(work, w->rows.directions, &fitted.entrants->part.terms);
    if (valid.side != SIDE_BEYOND && job_ok(work))
        fit_profile(w, &fitted, model->training);
    const entrant *kernel = NULL;
    size_t position = 0;
    member_sum own = collect(work, &fitted, &kernel, &position);
    if (!model->landmarks && fitted.first_kernel.part.map)
        model->landmarks = fitted.landmarks;
    bool judged = w->on.split.count > 0 && job_ok(work);
    stakes at = judged ? fit_doubts(work, w, &own) : (stakes){0};
    remoteness remote = {0};
    if (judged && kernel && !w->rows.classes && job_ok(work)) {
        remote = fit_remoteness(work, w, &fitted, &own.members[position], kernel->alpha,
                                at.beyond_trend);
        remote.member = model->sum->count + position;
    }
    dense trained = judged && !w->rows.classes ? training_scores(work, w, &own) : (dense){0};
    for (size_t r = 0; r < w->on.targets.cols && judged && !w->rows.classes && job_ok(work); r++) {
        error_spread made = fit_spread(work, w, r, &fitted, trained, &at.doubt);
        made.valid = valid;
        made.remote = remote;
        response_append(work, model->after, &made);
    }
    if (w->rows.classes && valid.side != SIDE_BEYOND)
        model->sum->doubt = at.doubt;
    else
        memory_free(at.doubt.each);
    bool grouped = w->on.split.groups && !w->on.split.forward && job_ok(work);
    member levels = grouped ? fit_group_levels(work, w, &own) : (member){0};
    if (levels.kind)
        sum_append(work, &own, &levels);
    hand_over(work, w, valid, &own, model);
    return fitted.first_kernel;
}

/* In scratch memory. */
static misfit misfit_of(job *work, const workset *w, const entrant *effects) {
    const folded_targets *on = &w->on;
    misfit left = {scratch_doubles(work, w->rows.rows, 1), scratch_doubles(work, w->rows.rows, 1)};
    for (size_t i = 0; i < w->rows.rows && job_ok(work); i++) {
        bool several = on->loss == LOSS_SOFTMAX;
        double score =
            dense_row(effects->held_out, i)[0] + (several ? exp(on->base[0]) : on->base[0]);
        loss_slopes(several ? LOSS_SQUARED : on->loss, 1, &score, dense_row(on->targets, i),
                    &left.residuals[i], &left.curvatures[i]);
        left.residuals[i] *= on->weights[i];
        left.curvatures[i] *= on->weights[i];
    }
    return left;
}

static void screen(job *work, workset *w, loss_kind loss) {
    workset_set_loss(work, w, loss);
    if (job_ok(work))
        screen_variables(work, w);
}

static void fit_outputs(job *work, const settings *set, const ensemble_rows *rows, size_t first,
                        size_t count, assembly *model) {
    scratch_mark mark = scratch_top(work);
    workset w = workset_new(work, set, &rows->working, first, count, rows->together);
    w.all_rows = rows->all;
    w.sampled = rows->sampled;
    screen(work, &w, !w.rows.classes ? LOSS_SQUARED : count == 1 ? LOSS_LOGISTIC : LOSS_SOFTMAX);
    grouping clusters = job_ok(work) && w.on.split.count && !rows->together.groups
                            ? find_clusters(work, &w)
                            : (grouping){0};
    if (clusters.groups)
        w = workset_regrouped(work, &w, clusters);
    double *evidence = scratch_doubles(work, w.count + MAX_PERIODS, 1);
    if (!job_ok(work))
        return;
    entrant effects = choose_loss(work, &w, evidence);
    misfit left = misfit_of(work, &w, &effects);
    for (int added = 0;
         added < MAX_PERIODS && job_ok(work) && add_period(work, &w, &effects.part.terms, left);
         added++) {
        member_free(&effects.part);
        effects = fit_effects(work, &w, evidence);
        left = misfit_of(work, &w, &effects);
    }
    horizon valid = job_ok(work) ? find_time_order(work, &w, rows->all, left.residuals, evidence)
                                 : (horizon){0};
    entrant kernel = fit_side(work, &w, effects, valid, NULL, model);
    if (valid.side == SIDE_WITHIN && job_ok(work)) {
        valid.side = SIDE_BEYOND;
        workset later = workset_regrouped(work, &w, group_by_period(work, &w.rows, valid));
        if (job_ok(work))
            map_release(fit_side(work, &later, fit_effects(work, &later, evidence), valid,
                                 kernel.part.map ? &kernel : NULL, model)
                            .part.map);
    }
    map_release(kernel.part.map);
    scratch_release(work, mark);
}

size_t ensemble_fit(job *work, const dataset *rows, const settings *set, member_sum *sum,
                    response *after, profile *training) {
    size_t outputs = rows->outputs;
    assembly model = {sum, after, training, 0};
    job_stage(work, "fitting", 0);
    sum->intercepts = memory_doubles(work, outputs, 1);
    after->links = rows->classes ? NULL : memory_new(work, outputs, 1, sizeof *after->links);
    ensemble_rows chosen = ensemble_rows_of(work, rows, set->values[PARAM_SEED]);
    /* Two classes need one score: the first class's stays 0. */
    size_t first = rows->classes && outputs == 2, step = outputs - first;
    if (!rows->classes && (outputs <= MAX_OUTPUTS_APART || setting_has_log_link(set)))
        step = 1;
    for (; first < outputs && job_ok(work); first += step)
        fit_outputs(work, set, &chosen, first, step, &model);
    return model.landmarks;
}
