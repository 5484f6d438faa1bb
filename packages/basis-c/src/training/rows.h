/* The rows that the default model holds in memory: each observation once, and not too many. */
#ifndef BASIS_TRAINING_ROWS_H
#define BASIS_TRAINING_ROWS_H

#include "validation/plan.h"

/* In scratch memory. */
typedef struct ensemble_rows {
    const dataset *all;
    dataset working;
    bool sampled;
    const loss_kind *loss; /* a regressor's, once it is known */
    grouping together;     /* the caller's groups, by working row */
} ensemble_rows;

/* Beyond this many rows, the default model is fitted on a sample. */
size_t ensemble_row_limit(size_t columns, size_t outputs);
ensemble_rows ensemble_rows_of(job *work, const dataset *rows, double seed);

#endif
