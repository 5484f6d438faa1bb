/* The parts of a profile and of a report that only the fit knows. */
#ifndef BASIS_ENSEMBLE_RECORD_H
#define BASIS_ENSEMBLE_RECORD_H

#include "ensemble/weighing.h"
#include "response/profile.h"
#include "response/report.h"

/* Lists the models that were tried on one side of a horizon. Unless that is the side beyond, it
 * also sets the held-out errors, the baselines and the effects' standard errors of these outputs,
 * and notes a fit that is too good to be true, or no good.
 */
void record_fit(job *work, const training_set *w, const stacked *fitted, horizon_side side,
                profile *all, fit_report *report);

#endif
