/* The parts of a profile that only the fit knows. */
#ifndef BASIS_ENSEMBLE_FIT_PROFILE_H
#define BASIS_ENSEMBLE_FIT_PROFILE_H

#include "ensemble/weighing.h"
#include "members/profile.h"

/* Sets the held-out errors and the effects' standard errors of the workset's outputs. */
void fit_profile(const workset *w, const weighed *fitted, profile *all);

#endif
