/* With an exposure e, the learners fit the rate y/e, and weigh each row by e^(2 − p) for the loss's
 * power p. That is the same problem as fitting y with ln e added to the scores. */
#ifndef BASIS_ENSEMBLE_EXPOSURE_H
#define BASIS_ENSEMBLE_EXPOSURE_H

#include "ensemble/side.h"

/* The rows, which must all have an exposure, with rates for targets. In scratch memory. */
dataset rates_of(job *work, const dataset *rows, const loss_kind *loss);
/* Turns a fit of the rates into one of `targets`, which the rows had before. */
void expose_side(job *work, const basis_matrix *targets, fitted_side *side);

#endif
