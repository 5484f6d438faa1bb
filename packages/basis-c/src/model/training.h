/* The rows to fit on, checked against the kind of model and weighted by class. */
#ifndef BASIS_MODEL_TRAINING_H
#define BASIS_MODEL_TRAINING_H

#include "model/model.h"

/* Returns the rows' new schema, or NULL after a failure. `classes` is as for basis_stream_start;
 * NULL finds them in y. */
schema *training_open(job *work, const parameters *params, const basis_data *data,
                      const basis_matrix *classes, dataset *rows);
/* The same, as if the caller's row `left_out` were not there. */
schema *training_open_without(job *work, const parameters *params, const basis_data *data,
                              const basis_matrix *classes, size_t left_out, dataset *rows);
/* Hands that schema and the parameters to the model. Either may be NULL after a failure. */
basis_model *training_close(job *work, const parameters *params, schema *table, basis_model *model);

/* For a stream's later batch: turns its labels into the model's codes, and once it is open, checks
 * its targets. */
bool training_code_batch(job *work, const basis_model *stream, basis_data *data);
bool training_check_batch(job *work, const basis_model *stream, dataset *rows);

/* A log link predicts a mean above 0. `whole` says that these are all the rows. */
bool check_loss_range(job *work, const settings *set, const dataset *rows, bool whole);
/* For rows that come in parts. */
bool refuse_groups(job *work, const basis_data *data);
bool reject_missing_targets(job *work, basis_kind kind);

#endif
