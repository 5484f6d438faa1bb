/* Which members are tried beside the effects. */
#ifndef BASIS_ENSEMBLE_ENTERING_H
#define BASIS_ENSEMBLE_ENTERING_H

#include "ensemble/fit_kernel.h"
#include "ensemble/weighing.h"

/* Fits them, and adds them to the entrants. `earlier` is as for weigh_members. */
void enter_others(job *work, const workset *w, const groundwork *under, const entrant *earlier,
                  weighed *all);

#endif
