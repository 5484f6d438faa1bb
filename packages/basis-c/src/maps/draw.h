/* Drawing a map from the seed and the training rows. */
#ifndef BASIS_MAPS_DRAW_H
#define BASIS_MAPS_DRAW_H

#include "maps/map.h"

/* The settings must be resolved. With a metric, gamma and scale apply to the inputs as it sees
 * them; it may bend columns only for Nyström. Given `neighbours`, landmarks are blended with the
 * nearest of those rows, so that the map holds no row. */
feature_map *map_draw(job *work, const settings *set, const input_metric *metric,
                      const dataset *rows, const dataset *neighbours);

#endif
