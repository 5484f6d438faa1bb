#ifndef BASIS_ENSEMBLE_FIT_DECISIONS_H
#define BASIS_ENSEMBLE_FIT_DECISIONS_H

#include "response/response.h"
#include "training/training_set.h"

/* Gives a classifier what its label sets need and, if it is to be tuned, its threshold. `held_out`
 * has the validated rows' scores. */
void fit_decisions(job *work, const training_set *w, dense held_out, response *after);

#endif
