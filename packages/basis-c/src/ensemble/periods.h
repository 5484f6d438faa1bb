#ifndef BASIS_ENSEMBLE_PERIODS_H
#define BASIS_ENSEMBLE_PERIODS_H

#include "learners/effects/effects.h"

/* Adds the phase of each clear cycle in the residuals as a variable. Takes over the effects, and
 * returns those of the set. */
additive_model add_periods(job *work, training_set *w, additive_model effects);

#endif
