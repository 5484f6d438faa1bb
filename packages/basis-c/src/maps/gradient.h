/* The derivatives of a map's scores. */
#ifndef BASIS_MAPS_GRADIENT_H
#define BASIS_MAPS_GRADIENT_H

#include "maps/map.h"

/* The derivatives of slopes·raw(x) with respect to x for `count` rows, which must fit a tile.
 * `out` is count × slopes.rows × inputs. */
void map_gradients(job *work, const feature_map *map, dense slopes, const dataset *rows,
                   size_t first, size_t count, double *out);

#endif
