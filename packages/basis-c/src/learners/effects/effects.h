/* The additive model: a curve or a value per level for each variable. It is fitted before any
 * learner, since the detectors read its residuals and the learners start from its scores. */
#ifndef BASIS_LEARNERS_EFFECTS_EFFECTS_H
#define BASIS_LEARNERS_EFFECTS_EFFECTS_H

#include "learners/learner.h"

/* Scores are measured from the base, except that several classes have least-squares ones, which are
 * measured from the frequencies. All but the terms is in scratch memory. */
typedef struct additive_model {
    effect_sum terms;
    dense held_out;    /* for every row */
    double optimism;   /* as in stacking.h */
    double *evidence;  /* per variable, as in additive.h */
    effect_sum errors; /* the terms' standard errors, with one output */
} additive_model;

/* The caller frees the terms, even after a failure. */
additive_model fit_effects(job *work, const training_set *w);

/* Every row's weighted, held-out residuals and, unless that is NULL, curvatures. In scratch memory.
 */
dense effects_residuals(job *work, const training_set *w, const additive_model *effects,
                        dense *curvatures);
/* The z-score by which the second fit has the lower held-out loss. */
double effects_gain(const training_set *w, const additive_model *before,
                    const additive_model *after);

double effects_held_out_loss(const training_set *w, const additive_model *effects);

#endif
