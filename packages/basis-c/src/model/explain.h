/* Each column's contribution to the scores. basis.h defines them. */
#ifndef BASIS_MODEL_EXPLAIN_H
#define BASIS_MODEL_EXPLAIN_H

#include "model/model.h"

/* Turns the values of a row's outputs into those of its scores, in place. */
static inline void outputs_to_scores(const basis_model *model, double *values) {
    if (model_scores(model) < model->outputs)
        values[0] = values[1] - values[0];
}

/* Writes the cells from which contributions are measured. */
void typical_cells(const basis_model *model, const schema *table, double *cells);
/* Rows of cells as a dataset, in scratch memory. */
dataset dataset_of_cells(job *work, const schema *table, dense cells);

void model_explain(job *work, const basis_model *model, const basis_matrix *x, double *values,
                   double *base_values);
/* The same for rows that are open. */
void explain_dataset(job *work, const basis_model *model, const dataset *rows, double *values,
                     double *base_values);
/* `x` may be NULL. */
void model_feature_importances(job *work, const basis_model *model, const basis_matrix *x,
                               double *result);

/* Gives a new ensemble's profile its mean contributions and importances, and the share of each
 * role. */
void explain_training(job *work, basis_model *model, const dataset *rows);

#endif
