/* Logistic effects for each of several classes against the rest. The effects proper fit all classes
 * at once by least squares, which is quick, but cannot make one class certain where another is in
 * doubt. */
#include "learners/effects/effects.h"
#include "members/effects_member.h"
#include "validation/calibration.h"

/* Each class costs a fit of its own. */
enum { MAX_CLASSES = 10 };

static additive_model fit_class(job *work, const training_set *w, size_t r) {
    training_set own = *w;
    own.first_output = r;
    own.on.targets = scores_scratch(work, w->rows.rows, 1);
    own.centres = scratch_doubles(work, 1, 1);
    own.scales = scratch_doubles(work, 1, 1);
    training_set_use_loss(work, &own, &LOGISTIC_LOSS);
    return job_ok(work) ? fit_effects(work, &own) : (additive_model){0};
}

static base_model fit(job *work, const learner_input *input) {
    base_model fitted = base_model_new(work, NULL, input->set);
    for (size_t r = 0; r < fitted.held_out.cols && job_ok(work); r++) {
        scratch_mark mark = scratch_top(work);
        additive_model own = fit_class(work, input->set, r);
        for (size_t i = 0; i < fitted.held_out.rows && job_ok(work); i++)
            dense_row(fitted.held_out, i)[r] = own.held_out.at[i];
        fitted.optimism += own.optimism;
        member part = effects_member_of(work, &own.terms);
        part.first_output = r;
        sum_append(work, &fitted.members, &part);
        scratch_release(work, mark);
    }
    if (job_ok(work))
        base_model_scale(
            work, &fitted,
            calibration_temperature(work, &input->set->on, input->offsets, fitted.held_out));
    return fitted;
}

static bool applies(const training_set *w) {
    return w->on.loss->link == LINK_SOFTMAX && w->effort->class_effects;
}

const learner CLASS_EFFECTS_LEARNER = {"class_effects", .sees = WITH_PAIRS, MAX_CLASSES, applies,
                                       fit};
