/* Chooses the loss, and fits the effects under it. */
#ifndef BASIS_ENSEMBLE_LINK_CHOICE_H
#define BASIS_ENSEMBLE_LINK_CHOICE_H

#include "ensemble/fit_effects.h"
#include "members/link.h"

/* Sets the workset's loss. `evidence` is as for fit_effects. */
entrant choose_loss(job *work, workset *w, double *evidence);

/* For one output of a workset whose loss is set. */
link_kind link_of(const workset *w, size_t output);

/* The values that one output piles up at and never passes, or else the largest numbers. */
typedef struct bounds {
    double low, high;
} bounds;

bounds bounds_of(const workset *w, size_t output);

#endif
