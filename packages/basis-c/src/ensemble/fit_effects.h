#ifndef BASIS_ENSEMBLE_FIT_EFFECTS_H
#define BASIS_ENSEMBLE_FIT_EFFECTS_H

#include "ensemble/entrant.h"

/* Its held-out scores cover every row. Scores are measured from the base, except that several
 * classes have least-squares ones, which are measured from the frequencies.
 * `evidence` gets a value per variable, as in additive.h. */
entrant fit_effects(job *work, const workset *w, double *evidence);

#endif
