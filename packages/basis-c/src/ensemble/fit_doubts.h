#ifndef BASIS_ENSEMBLE_FIT_DOUBTS_H
#define BASIS_ENSEMBLE_FIT_DOUBTS_H

#include "ensemble/workset.h"
#include "members/sum.h"

/* What is at stake in a score, as variances in the workset's units. */
typedef struct stakes {
    doubts doubt;
    double beyond_trend; /* of all that the trends do not explain */
} stakes;

/* `sum` has the workset's outputs, in its units, and starts with the effects. */
stakes fit_doubts(job *work, const workset *w, const member_sum *sum);

#endif
