/* A learner fits one kind of basis function on the validation plan. Each is one file that fills a
 * `learner`, and one entry in the table of learner.c. The fit tries them all, and names none. */
#ifndef BASIS_LEARNERS_LEARNER_H
#define BASIS_LEARNERS_LEARNER_H

#include "maps/effects.h"
#include "members/sum.h"
#include "training/encoding.h"

/* What a learner makes, before stacking decides its weight. Its scores add to the input's offsets.
 */
typedef struct base_model {
    member_sum members; /* none if it has found nothing to add to the offsets */
    dense held_out;     /* scratch: the validated rows' scores, from fits that lack them */
    double optimism;    /* as in stacking.h */
    /* The rest are optional. */
    double values;       /* the numbers that its members hold, if they must earn their size */
    size_t landmarks;    /* what the parameter n_components sets */
    double noise_ratio;  /* if its first member is a kernel: the noise's variance over its own */
    bool too_small;      /* whether the effort kept it smaller than a strong signal could use */
    const void *restart; /* scratch: what a later fit on the same variables may start from */
} base_model;

typedef struct learner_input {
    const training_set *set; /* with just the variables that the learner may use */
    const encoding *space;   /* of those variables */
    /* Every row's held-out scores under the effects, and those that the learner's are added to. */
    dense effects, offsets;
    bool on_effects;         /* whether the offsets are the effects', and not just their trends' */
    const effect_sum *lines; /* whose trends the offsets have; NULL if they are just the base */
    const void *restart;     /* from this learner's fit on other folds of these rows, or NULL */
} learner_input;

typedef struct learner {
    const char *name;
    /* Whether it is fitted to what the effects leave. Otherwise it gets what their trends leave. */
    bool on_effects;
    /* The variables that it sees, as training_set_view takes them. Only a learner that obeys their
     * directions may see the constrained ones. Any other adds to the effects, which have them. */
    unsigned sees;
    size_t max_outputs;
    /* Whether it supports the set's loss, and is worth its cost at the set's size and effort. NULL
     * means always. */
    bool (*applies)(const training_set *set);
    /* The caller frees the members, even after a failure. */
    base_model (*fit)(job *work, const learner_input *input);
    /* From this many coordinates, or if the rows are a sample, it is first fitted at a lesser
     * effort, and in full only if that is promising. 0 means never. */
    size_t trial_width;
} learner;

/* Ends in NULL. */
extern const learner *const LEARNERS[];

/* Whether it applies, and no developer has named it in the environment variable BASIS_WITHOUT. */
bool learner_takes_part(const learner *each, const training_set *set);

/* With zeroed held-out scores and, unless the kind is NULL, one member whose state is zeroed. */
base_model base_model_new(job *work, const member_kind *kind, const training_set *set);
/* Multiplies its scores, the held-out ones too. */
void base_model_scale(job *work, base_model *model, double factor);

#endif
