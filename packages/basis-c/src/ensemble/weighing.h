/* Fits every learner to one training set, and weighs their models on rows that each has not seen.
 */
#ifndef BASIS_ENSEMBLE_WEIGHING_H
#define BASIS_ENSEMBLE_WEIGHING_H

#include "learners/effects/effects.h"
#include "validation/stacking.h"

typedef struct stacked_model {
    const learner *source;
    bool on_effects, on_trial;
    base_model base; /* its members have their weight applied, unless that is 0 */
    dense held_out;  /* scratch: its own scores for the validated rows, offsets included */
    double weight;
    double bytes;    /* that its members take in a file */
    double optimism; /* with that of the effects, if it stands on them */
} stacked_model;

/* Scores are in the training set's units, and the members' add to its base. */
typedef struct stacked {
    additive_model effects; /* its terms have the weight of all the models that stand on them */
    double temperature;     /* the factor that has made the effects logits, or 1 */
    size_t count;
    stacked_model models[MAX_STACKED];
    dense held_out;  /* scratch: the validated rows' scores */
    double optimism; /* of the trends, beside that of each model */
    /* NULL, unless `held_out` is now for rows that no member has seen (all_rows.h). It is then the
     * set that the models' own held-out scores are for. */
    const training_set *weighed_on;
} stacked;

/* Takes over the effects. `earlier` is NULL, or a fit of the same variables on other folds, whose
 * members still exist. Free the result even after a failure. */
stacked stack_learners(job *work, const training_set *w, additive_model effects,
                       const stacked *earlier);
void stacked_free(stacked *all);

/* The heaviest model that starts with a kernel, if there is one, and that member's place. */
typedef struct main_kernel {
    const base_model *model;
    size_t position;
} main_kernel;

/* Takes the members that have a weight, the effects first. */
member_sum stacked_members(job *work, const training_set *w, stacked *fitted, main_kernel *kernel);

#endif
