/* A trial of single precision, before a fit relies on it. */
#ifndef BASIS_SOLVERS_FLOAT32_H
#define BASIS_SOLVERS_FLOAT32_H

#include "maps/map.h"

/* Whether float32 can hold a sample of these rows' features, targets and weights. */
bool suits_float32(job *work, const feature_map *map, const dataset *rows);

#endif
