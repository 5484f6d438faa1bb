/* The rows to fit on, checked against the kind of model and weighted by class. */
#ifndef BASIS_MODEL_TRAINING_H
#define BASIS_MODEL_TRAINING_H

#include "model/model.h"

/* Returns the rows' new schema, or NULL after a failure. `classes` is as for basis_stream_start;
 * NULL finds them in y. */
schema *training_open(job *work, const parameters *params, const basis_data *data,
                      const basis_matrix *classes, dataset *rows);
/* Hands that schema and the parameters to the model. Either may be NULL after a failure. */
basis_model *training_close(job *work, const parameters *params, schema *table, basis_model *model);

bool reject_missing_targets(job *work, basis_kind kind);

#endif
