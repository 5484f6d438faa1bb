/* Finds days of the month, and holidays, on which y differs from the days around them. */
#ifndef BASIS_ENSEMBLE_SPECIAL_DAYS_H
#define BASIS_ENSEMBLE_SPECIAL_DAYS_H

#include "learners/effects/effects.h"

/* Adds their variables to the training set. Takes over the effects, and returns them refitted if it
 * has added any. */
additive_model add_special_days(job *work, training_set *w, additive_model effects);

#endif
