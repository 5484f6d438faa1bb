/* Figures that are gathered from batches of rows. basis.h defines them. */
#ifndef BASIS_MODEL_STATISTICS_H
#define BASIS_MODEL_STATISTICS_H

#include "model/model.h"

double model_score(job *work, const basis_model *model, const basis_data *data);

#endif
