/* Fits a regressor's model of the rows beyond the training times. */
#ifndef BASIS_ENSEMBLE_FORECAST_H
#define BASIS_ENSEMBLE_FORECAST_H

#include "ensemble/side.h"
#include "members/horizon.h"

/* Whether the training set's loss and outputs allow it. */
bool can_forecast(const training_set *w);
/* `effects` are those of `w`, in which the time has a curve. The side has one member. */
fitted_side fit_forecast(job *work, const training_set *w, const additive_model *effects,
                         horizon along);

#endif
