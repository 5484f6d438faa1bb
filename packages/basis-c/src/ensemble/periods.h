#ifndef BASIS_ENSEMBLE_PERIODS_H
#define BASIS_ENSEMBLE_PERIODS_H

#include "ensemble/workset.h"

/* Adds the phase of the clearest cycle in the rows' residuals as a variable, if there is one. */
bool add_period(job *work, workset *w, const double *residuals);

#endif
