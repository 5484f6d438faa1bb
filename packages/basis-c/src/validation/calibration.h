/* Turns least-squares scores s for classes into the logits T·s + κ·ln f + b, where s is measured
 * from the class frequencies f. */
#ifndef BASIS_VALIDATION_CALIBRATION_H
#define BASIS_VALIDATION_CALIBRATION_H

#include "solvers/summary.h"
#include "validation/folds.h"
#include "validation/left_out.h"

/* Just T, for held-out scores that add to `offsets`. The stack's weights and biases do the rest. */
double calibration_temperature(job *work, const folded_targets *on, dense offsets, dense held_out);

/* One map has no stack, so it keeps a whole calibration: T, κ and then each b. */
enum { CALIBRATION_TEMPERATURE, CALIBRATION_PRIOR_WEIGHT, CALIBRATION_BIASES };

/* For memory_free. */
double *calibration_new(job *work, const validation *checked);
/* The frequencies come from the readout's own rows, so a stream keeps them up to date. Does nothing
 * without a calibration. */
void calibration_apply(job *work, const double *calibration, const feature_map *map,
                       const summary *sums, readout *layer);

#endif
