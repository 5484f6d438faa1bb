/* Turns a ridge classifier's scores s into the logits T·(s − f) + κ·ln f + b, where f holds the
 * class frequencies. Those come from the readout's own rows, so a stream keeps them up to date. */
#ifndef BASIS_TUNING_CALIBRATION_H
#define BASIS_TUNING_CALIBRATION_H

#include "solvers/readout.h"
#include "tuning/validation.h"

/* A calibration is T, κ and then each b. */
enum { CALIBRATION_TEMPERATURE, CALIBRATION_PRIOR_WEIGHT, CALIBRATION_BIASES };

/* For memory_free. */
double *calibration_new(job *work, const validation *checked);
/* Does nothing without a calibration. */
void calibration_apply(job *work, const double *calibration, const feature_map *map,
                       const summary *sums, readout *layer);

#endif
