/* Units that are placed across pairs of rows. swim.c has the method. */
#ifndef BASIS_MAPS_SWIM_H
#define BASIS_MAPS_SWIM_H

#include "base/random.h"
#include "maps/map.h"

/* Fills a zeroed table of weights and biases, for the inputs as the metric sees them. */
void swim_draw(job *work, const settings *set, const input_metric *metric, const dataset *rows,
               random_stream *stream, dense table);

#endif
