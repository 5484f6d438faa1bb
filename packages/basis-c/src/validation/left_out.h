/* One map's errors on rows that its readout has not seen. */
#ifndef BASIS_VALIDATION_LEFT_OUT_H
#define BASIS_VALIDATION_LEFT_OUT_H

#include "solvers/ridge_system.h"
#include "validation/fold_ridge.h"
#include "validation/sample.h"

/* Errors that stand for those on new rows, with the share of the table behind each. With fewer than
 * MIN_ROWS_TO_JUDGE rows they are in-sample errors. In scratch memory. */
typedef struct validation {
    dataset rows;
    dense errors;
    const double *shares;
    double mean_square; /* over rows, each output relative to its spread */
} validation;

/* By folds, which keep the rows' groups together. `alpha` is as for fold_ridge_solve, and gets the
 * value that the errors are for. */
validation validate_folds(job *work, feature_map *map, const dataset *rows, uint64_t seed,
                          alpha_start start, double *alpha);

/* For a system that has been solved on `rows`, which this may factor again. Independent rows of the
 * sample are left out one at a time, which costs no new summary. `fitted_unknowns` is the number
 * that the map has learnt from its seen rows. */
validation validate(job *work, ridge_system *system, feature_map *map, const dataset *rows,
                    const sample *drawn, double fitted_unknowns);

#endif
