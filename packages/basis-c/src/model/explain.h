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
/* The same for `count` rows of a dataset, from `first` on. */
void explain_rows(job *work, const basis_model *model, const dataset *rows, size_t first,
                  size_t count, double *values, double *base_values);

#endif
