/* Prediction intervals: the prediction, plus or minus a quantile of out-of-sample errors' sizes. */
#ifndef BASIS_MODEL_INTERVALS_H
#define BASIS_MODEL_INTERVALS_H

#include "base/bytes.h"
#include "model/model.h"

/* Per output, at the levels 1 − (1 − i/32)², which crowd where coverage is usually asked for. */
enum { QUANTILE_COUNT = 33 };

/* From rows × outputs errors and a weight per row. NULL if they are too few or too large. */
double *error_quantiles_new(job *work, dense errors, const double *weights);
double interval_half_width(const double *quantiles, double coverage);

/* As hexadecimal bytes, since a manifest cannot hold every float64 as a number. */
void intervals_write(writer *out, const basis_model *model);
void intervals_read(job *work, basis_model *model, const char *text);

#endif
