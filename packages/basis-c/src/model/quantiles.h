/* A regressor's quantiles and intervals. basis.h describes each result. */
#ifndef BASIS_MODEL_QUANTILES_H
#define BASIS_MODEL_QUANTILES_H

#include "model/model.h"

void model_predict_quantiles(job *work, const basis_model *model, const basis_matrix *x,
                             const double *levels, size_t count, double *result);
void model_predict_interval(job *work, const basis_model *model, const basis_matrix *x,
                            const double *coverages, size_t count, double *result);

#endif
