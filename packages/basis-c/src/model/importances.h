/* A column's importance is the mean size of its contributions, as a share of all columns'. */
#ifndef BASIS_MODEL_IMPORTANCES_H
#define BASIS_MODEL_IMPORTANCES_H

#include "model/model.h"

/* Over the rows of `x`. If that is NULL, gives those that were measured in training. */
void model_feature_importances(job *work, const basis_model *model, const basis_matrix *x,
                               double *result);

/* Fills in a new ensemble's profile: each column's mean contribution and importance, and each
 * role's share of the scores. */
void explain_training(job *work, basis_model *model, const dataset *rows);

#endif
