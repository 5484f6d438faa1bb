/* Chooses the loss, and fits the effects under it. */
#ifndef BASIS_ENSEMBLE_LINK_CHOICE_H
#define BASIS_ENSEMBLE_LINK_CHOICE_H

#include "learners/effects/effects.h"
#include "losses/link.h"

/* Sets the training set's loss. */
additive_model choose_loss(job *work, training_set *w);

/* For one output of a training set whose loss is set. */
link_kind link_of(const training_set *w, size_t output);

/* The values that one output piles up at and never passes, or else the largest numbers. */
typedef struct bounds {
    double low, high;
} bounds;

bounds bounds_of(const training_set *w, size_t output);

#endif
