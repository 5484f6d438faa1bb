/* Chooses a regressor's link, and the values that it stays within. */
#ifndef BASIS_ENSEMBLE_LINK_CHOICE_H
#define BASIS_ENSEMBLE_LINK_CHOICE_H

#include "learners/effects/effects.h"
#include "losses/link.h"
#include "response/response.h"

/* Takes over the effects, and returns those under the loss that the set then has. */
additive_model try_log_link(job *work, training_set *w, additive_model plain);

/* For one output of a training set whose loss is set. */
link_kind link_of(const training_set *w, size_t output);

/* The values that one output piles up at and never passes, or else the largest numbers. They bound
 * its intervals. */
bounds bounds_of(const training_set *w, size_t output);
/* Those of them that bound its predictions too, given its held-out scores in the set's units. A
 * given loss has none. */
bounds limits_of(const training_set *w, size_t r, dense held_out, bool forecasts);

/* Whether it is skewed upwards. Its targets must have a mean of 0 and a variance of 1. */
bool has_long_tail(const training_set *w, size_t r);

/* A robust loss starts with the spread of y as its scale. This narrows it to that of the effects'
 * errors. It takes over the effects, and returns them refitted. */
additive_model narrow_loss(job *work, training_set *w, additive_model effects);

#endif
