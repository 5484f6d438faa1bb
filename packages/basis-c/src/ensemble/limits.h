/* What the ends of y's range say about a regressor. An end that many rows share exactly, such as no
 * sales or a full score, is a *pile*, and y is taken never to pass it. */
#ifndef BASIS_ENSEMBLE_LIMITS_H
#define BASIS_ENSEMBLE_LIMITS_H

#include "losses/link.h"
#include "response/response.h"
#include "training/training_set.h"

bool has_negative_target(const training_set *w, size_t output);

/* The link of the set's loss, or the floor if no loss was given and y piles up at 0. */
link_kind link_of(const training_set *w, size_t output);

/* The bounds of one output's intervals: its piles, or 0 under a link, or else ±DBL_MAX. */
bounds bounds_of(const training_set *w, size_t output);
/* The bounds of its predictions, given its held-out scores in the set's units: its piles, and a cap
 * under the log link. A model with a given loss has none. */
bounds limits_of(const training_set *w, size_t r, dense held_out, bool forecasts);

#endif
