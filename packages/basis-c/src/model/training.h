/* The rows to fit on, checked against the kind of model and weighted by class. */
#ifndef BASIS_MODEL_TRAINING_H
#define BASIS_MODEL_TRAINING_H

#include "data/dataset.h"
#include "params/params.h"

/* `classes` is as for basis_stream_start; NULL finds them in y. */
bool training_open(job *work, const basis_params *params, const basis_data *data,
                   const basis_matrix *classes, dataset *rows);

bool reject_missing_targets(job *work, basis_kind kind);

#endif
