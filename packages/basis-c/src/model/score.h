/* Accuracy or R², as basis.h defines them. */
#ifndef BASIS_MODEL_SCORE_H
#define BASIS_MODEL_SCORE_H

#include "model/model.h"

double model_score(job *work, const basis_model *model, const basis_data *data);

#endif
