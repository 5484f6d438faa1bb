/* Turns a ridge classifier's scores s into logits T·s + b. A calibration is T, then each b.
 */
#ifndef BASIS_TUNING_CALIBRATION_H
#define BASIS_TUNING_CALIBRATION_H

#include "readouts/readout.h"
#include "tuning/validation.h"

/* For memory_free. */
double *calibration_new(job *work, const validation *checked);
/* Does nothing without a calibration. */
void calibration_apply(job *work, const double *calibration, const feature_map *map,
                       readout *layer);

#endif
