#ifndef BASIS_MAPS_BLENDS_H
#define BASIS_MAPS_BLENDS_H

#include "base/random.h"
#include "maps/map.h"

/* Moves each landmark to a random blend of itself and the nearest distinct rows. */
void blend_landmarks(job *work, feature_map *map, const dataset *rows, random_stream *stream);

#endif
