/* Adds pairs of variables to the effects, if held-out rows agree. */
#ifndef BASIS_ENSEMBLE_PAIRS_H
#define BASIS_ENSEMBLE_PAIRS_H

#include "learners/effects/effects.h"

/* Takes over the effects, and returns those that are kept. No pair reads the position of the column
 * that orders the rows, since later rows lie beyond all that a pair has seen of it. */
additive_model try_pairs(job *work, training_set *w, additive_model effects, horizon order);

#endif
