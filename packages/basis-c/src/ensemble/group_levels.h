/* Effects for the levels of a column that names the groups, such as a patient's id. */
#ifndef BASIS_ENSEMBLE_GROUP_LEVELS_H
#define BASIS_ENSEMBLE_GROUP_LEVELS_H

#include "members/sum.h"
#include "training/training_set.h"

/* Folds of whole groups never show such a level to the model that predicts it, so the other members
 * were chosen to suit new groups. This one adds what they miss in each known level. `sum` has the
 * training set's outputs, in its units. The result has no kind if there is nothing to add. */
member fit_group_levels(job *work, const training_set *w, const member_sum *sum);

#endif
