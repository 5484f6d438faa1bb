/* How much a cell of a kind that training did not have may move a score. */
#ifndef BASIS_ENSEMBLE_FIT_VARIANCES_H
#define BASIS_ENSEMBLE_FIT_VARIANCES_H

#include "members/sum.h"
#include "training/training_set.h"

/* `sum` has the training set's outputs, in its units, and starts with the effects. `beyond_trend`
 * gets the variance of all in its scores that the trends do not explain. */
column_variances fit_variances(job *work, const training_set *w, const member_sum *sum,
                               double *beyond_trend);

#endif
