/* Prediction intervals: the prediction, plus or minus a quantile of out-of-sample errors' sizes. */
#ifndef BASIS_MODEL_INTERVALS_H
#define BASIS_MODEL_INTERVALS_H

#include "model/model.h"
#include "validation/conformal.h"

/* Fails unless a model has the quantiles that a file said it has, and they are in order. */
void intervals_check(job *work, const basis_model *model);

#endif
