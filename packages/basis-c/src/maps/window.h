/* A box of coordinates with soft walls. A row's share in it is the product of its ramps' values.
 * Two ramps with their ends swapped add up to 1, so the windows that repeated cuts make do too. */
#ifndef BASIS_MAPS_WINDOW_H
#define BASIS_MAPS_WINDOW_H

#include "maps/coordinates.h"

enum { MAX_RAMPS = 12 };

/* 0 up to `from` and 1 from `to` on, which may be the lower. Between them it is 3t² − 2t³. */
typedef struct ramp {
    size_t axis;
    double from, to;
} ramp;

typedef struct window {
    size_t count;
    ramp ramps[MAX_RAMPS];
} window;

double ramp_value(ramp of, double value);
/* The rows' inputs are the coordinates. */
double window_share(const window *of, const dataset *rows, size_t row);
/* The share's derivative by the coordinate of one ramp, through that ramp alone. */
double window_derivative(const window *of, size_t ramp_index, const dataset *rows, size_t row);

/* Lists those of `count` rows from `first` on that have a share, and returns how many they are. */
size_t window_rows(const window *of, const dataset *rows, size_t first, size_t count,
                   size_t *inside);

#endif
