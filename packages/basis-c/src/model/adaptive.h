/* A stream with automatic settings. It keeps a digest of its rows, and solving it is an ordinary
 * fit on that, so the columns, the map, the settings and the calibration all follow the rows. */
#ifndef BASIS_MODEL_ADAPTIVE_H
#define BASIS_MODEL_ADAPTIVE_H

#include "model/model.h"

/* Whether any setting is left to the rows. */
bool stream_adapts(const settings *given);

/* These are the steps of stream.h. */
basis_model *adaptive_start(job *work, const parameters *params, const basis_data *first,
                            const basis_matrix *classes);
basis_model *adaptive_add(job *work, const basis_model *stream, const basis_data *data);
basis_model *adaptive_merge(job *work, const basis_model *first, const basis_model *second);
basis_model *adaptive_solve(job *work, const basis_model *stream);

/* All the stream's rows in one digest, which the caller releases. */
digest *adaptive_rows(job *work, const basis_model *stream);
/* Makes a fitted model a stream. Takes over the rows, and refuses those of another model. */
void adaptive_attach(job *work, basis_model *fitted, digest *rows);

#endif
