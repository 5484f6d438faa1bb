/* Fitting all the rows at once: the default model, or one map and its readout. */
#ifndef BASIS_MODEL_FIT_H
#define BASIS_MODEL_FIT_H

#include "model/model.h"
#include "training/rows.h"

/* `classes` is as for training_open. */
basis_model *model_fit(job *work, const parameters *params, const basis_data *data,
                       const basis_matrix *classes);

/* The same for a sample of remote rows. `remote` may be NULL. */
basis_model *model_fit_sample(job *work, const parameters *params, const basis_data *data,
                              const basis_matrix *classes, const remote_rows *remote);

/* Fits on rows that are already open. `total_rows` is as for map_tuning_new. */
basis_model *model_fit_rows(job *work, const settings *given, const dataset *rows,
                            double total_rows);

#endif
