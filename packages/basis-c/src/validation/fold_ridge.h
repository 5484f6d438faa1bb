/* Ridge on a Nyström map, with an alpha and errors from cross-validation. */
#ifndef BASIS_VALIDATION_FOLD_RIDGE_H
#define BASIS_VALIDATION_FOLD_RIDGE_H

#include "solvers/readout.h"
#include "solvers/summary.h"
#include "validation/folds.h"

/* The rows are in the order of the folds. Moves alpha from its first value while held-out rows
 * gain, fits the readout, and writes the validated rows' held-out scores.
 * Without validated folds, alpha stays. This sets the map's jitter, and returns alpha. */
double fold_ridge_solve(job *work, feature_map *map, const dataset *rows, const folds *split,
                        double alpha, bool float32, readout *layer, dense held_out);

#endif
