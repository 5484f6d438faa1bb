/* Rows that arrive in parts. basis.h describes each step. Exact streams, which sum their rows over
 * one map, are here, and the others in adaptive.h. */
#ifndef BASIS_MODEL_STREAM_H
#define BASIS_MODEL_STREAM_H

#include "model/model.h"

basis_model *stream_start(job *work, const parameters *params, const basis_data *first,
                          const basis_matrix *classes, double total_rows, basis_stream_mode mode);
basis_model *stream_add(job *work, const basis_model *stream, const basis_data *data);
basis_model *stream_merge(job *work, const basis_model *first, const basis_model *second);
basis_model *stream_solve(job *work, const basis_model *stream);

#endif
