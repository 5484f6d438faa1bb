/* Prediction intervals: the prediction, plus or minus a quantile of out-of-sample errors' sizes. */
#ifndef BASIS_MODEL_INTERVALS_H
#define BASIS_MODEL_INTERVALS_H

#include "model/model.h"

/* Per output, at the levels 1 − (1 − i/32)², which crowd where coverage is usually asked for. */
enum { QUANTILE_COUNT = 33 };

/* From rows × outputs errors and a weight per row. NULL if they are too few or too large. */
double *error_quantiles_new(job *work, dense errors, const double *weights);
double interval_half_width(const double *quantiles, double coverage);

/* Fails unless a model has the quantiles that a file said it has, and they are in order. */
void intervals_check(job *work, const basis_model *model);

#endif
