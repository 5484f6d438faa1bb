/* The tables of maps whose units are a curve of b + w·x. */
#ifndef BASIS_MAPS_WEIGHTS_H
#define BASIS_MAPS_WEIGHTS_H

#include "maps/map.h"

/* A zeroed table for the inputs as the metric sees them. It is the map's own without a metric. */
dense weights_begin(job *work, const input_metric *metric, const feature_map *map);
/* Normal weights with this spread, and biases of unit·(low + range·U) for a uniform U. */
void weights_draw_gaussian(random_stream *stream, double spread, double unit, double low,
                           double range, dense drawn);
/* Folds the metric, which must be linear, into the map's own table. */
void weights_end(const input_metric *metric, dense drawn, feature_map *map);

#endif
