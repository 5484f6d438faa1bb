/* Chooses a regressor's loss, and with it the link, by refitting its effects. */
#ifndef BASIS_ENSEMBLE_LINK_CHOICE_H
#define BASIS_ENSEMBLE_LINK_CHOICE_H

#include "learners/effects/effects.h"

/* Gives the set a loss with a log link if that predicts held-out rows better. Takes ownership of
 * `plain`, and returns the effects under whichever loss the set ends with. */
additive_model try_log_link(job *work, training_set *w, additive_model plain);

/* Whether output `r` is skewed upwards. Its targets must have a mean of 0 and a variance of 1. */
bool has_long_tail(const training_set *w, size_t r);

/* A robust loss starts with the spread of y as its scale. This narrows it to that of the effects'
 * errors. It takes over the effects, and returns them refitted. */
additive_model narrow_loss(job *work, training_set *w, additive_model effects);

/* Whether a log link could suit the one output of a set that has a plain link now. */
bool may_be_logged(const training_set *w);

#endif
