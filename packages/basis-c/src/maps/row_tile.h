/* Reads variables and coordinates for a tile of rows, a column at a time. Whatever depends on the
 * kind of a column is then decided once per tile, and the loops over rows are short and plain. */
#ifndef BASIS_MAPS_ROW_TILE_H
#define BASIS_MAPS_ROW_TILE_H

#include "maps/coordinates.h"
#include "maps/metric.h"

typedef struct row_tile {
    const dataset *rows;
    size_t first, count;
    /* The variable that was read last, since a level's indicators follow each other. */
    const variable *held;
    double values[BINNED_ROWS], cells[2][BINNED_ROWS];
} row_tile;

/* Points the tile at the rows from `first` on: `wanted` of them, or BINNED_ROWS if that is less. */
static inline void row_tile_open(row_tile *tile, const dataset *rows, size_t first, size_t wanted) {
    tile->rows = rows;
    tile->first = first;
    tile->count = min_size(wanted, BINNED_ROWS);
    tile->held = NULL;
}

/* variable_value for each row. For a pair, `cells` then holds both sides' cells. */
const double *row_tile_values(row_tile *tile, const variable *of);
/* coordinate_value for each row. */
void row_tile_coordinate(row_tile *tile, const coordinate *axis, double *values);
/* Every coordinate after its warp. Each has `count` values, which follow the last one's. */
void row_tile_warped(row_tile *tile, const coordinates *axes, const column_warp *warps,
                     double *values);

#endif
