/* A model's values, labels, probabilities and score. */
#ifndef BASIS_SYMBOLIC_MODEL_OUTPUTS_H
#define BASIS_SYMBOLIC_MODEL_OUTPUTS_H

#include "data/dataset.h"
#include "symbolic/model/sym_model.h"

/* Of a margin, wherever it becomes a probability. */
#define MARGIN_LIMIT 60.0

void sym_evaluate(job *work, const basis_sym_model *model, basis_output output,
                  const basis_matrix *x, double *result);
double sym_score(job *work, const basis_sym_model *model, const basis_data *data);

/* Opens rows to fit or to score: there are some, and y is one column. */
bool sym_open_labelled(job *work, const basis_data *data, dataset *rows);

#endif
