#include "learners/learner.h"

#include <stdlib.h>
#include <string.h>

#include "validation/stacking.h"

extern const learner EFFECTS_LEARNER, KERNEL_LEARNER, KERNEL_ON_EFFECTS_LEARNER, NETWORK_LEARNER,
    GRIDS_LEARNER, GRIDS_ON_EFFECTS_LEARNER, WIDE_KERNEL_LEARNER, TREES_LEARNER,
    TREES_ON_EFFECTS_LEARNER, WIDE_TREES_LEARNER, CLASS_EFFECTS_LEARNER;

const learner *const LEARNERS[] = {
    &EFFECTS_LEARNER,     &KERNEL_LEARNER,        &KERNEL_ON_EFFECTS_LEARNER,
    &NETWORK_LEARNER,     &GRIDS_LEARNER,         &GRIDS_ON_EFFECTS_LEARNER,
    &WIDE_KERNEL_LEARNER, &TREES_LEARNER,         &TREES_ON_EFFECTS_LEARNER,
    &WIDE_TREES_LEARNER,  &CLASS_EFFECTS_LEARNER, NULL};
_Static_assert(COUNT_OF(LEARNERS) - 1 <= MAX_STACKED, "the stack has a place for each learner");

static bool is_switched_off(const char *name) {
#ifdef __wasm__
    const char *list = NULL; /* a browser has no environment */
#else
    const char *list = getenv("BASIS_WITHOUT");
#endif
    for (const char *item = list; item && *item; item += *item == ',') {
        slice listed = {item, strcspn(item, ",")};
        if (slice_is(listed, name))
            return true;
        item += listed.length;
    }
    return false;
}

bool learner_takes_part(const learner *each, const training_set *set) {
    return set->on.targets.cols <= each->max_outputs && (!each->applies || each->applies(set)) &&
           !is_switched_off(each->name);
}

base_model base_model_new(job *work, const member_kind *kind, const training_set *set) {
    size_t outputs = set->on.targets.cols;
    base_model made = {.held_out = scores_scratch(work, validated_rows(&set->on.split), outputs)};
    member part = kind ? member_new(work, kind, outputs) : (member){0};
    sum_append(work, &made.members, &part);
    return made;
}

void base_model_scale(job *work, base_model *model, double factor) {
    dense scores = model->held_out;
    double *factors = scratch_doubles(work, scores.cols, 1);
    for (size_t r = 0; r < scores.cols && factors; r++)
        factors[r] = factor;
    for (size_t k = 0; k < model->members.count && job_ok(work); k++)
        model->members.members[k].kind->scale(work, &model->members.members[k], factors);
    for (size_t at = 0; at < scores.rows * scores.cols && job_ok(work); at++)
        scores.at[at] *= factor;
}
