/* What a model says about rows. basis.h describes each result. */
#ifndef BASIS_MODEL_EVALUATE_H
#define BASIS_MODEL_EVALUATE_H

#include "model/model.h"

/* Checks that the model can give this output for this data, which may have no rows. */
bool evaluation_open(job *work, const basis_model *model, basis_output output,
                     const basis_data *data, dataset *rows);
/* The values per row. */
size_t evaluation_cols(const basis_model *model, basis_output output);
void evaluate_rows(job *work, const basis_model *model, basis_output output, const dataset *rows,
                   size_t first, size_t count, double *result);

void model_evaluate(job *work, const basis_model *model, basis_output output, const basis_matrix *x,
                    double *result);
void model_coefficients(job *work, const basis_model *model, double *result);

#endif
