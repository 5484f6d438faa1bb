/* What a checkpoint holds in place of a stream's rows. */
#ifndef BASIS_MODEL_PSEUDO_ROWS_H
#define BASIS_MODEL_PSEUDO_ROWS_H

#include "model/model.h"

/* The stream must be fitted. The caller releases the result. */
digest *pseudo_rows(job *work, const basis_model *stream);

#endif
