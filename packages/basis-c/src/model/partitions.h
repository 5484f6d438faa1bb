/* Rows in partitions, each of which is seen somewhere else. basis.h describes each step. */
#ifndef BASIS_MODEL_PARTITIONS_H
#define BASIS_MODEL_PARTITIONS_H

#include "model/model.h"
#include "training/rows.h"

digest *partition_survey(job *work, const parameters *params, const basis_data *data);
digest *partitions_merge(job *work, const parameters *params, const digest *first,
                         const digest *second);
/* Without `remote`, the default model sees the survey alone. */
basis_model *partitions_fit(job *work, const parameters *params, const digest *all,
                            basis_stream_mode mode, const remote_rows *remote);

#endif
