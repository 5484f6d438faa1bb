/* What grids and trees share. Each puts a row in a cell, which is a box or a leaf, and a row's
 * score is gain × Σ step × value over its cells. Many rows are binned and go through a tile at
 * once. A few go one by one, with the same sums in the same order. */
#ifndef BASIS_MEMBERS_CELL_SUMS_H
#define BASIS_MEMBERS_CELL_SUMS_H

#include "maps/row_tile.h"

/* With fewer rows, a tile costs more than it saves. */
enum { MIN_BINNED_ROWS = 12 };

typedef struct cell_sums {
    dense sums;    /* per row of the tile */
    double *table; /* for the kernel add_cells */
    bin_column *columns;
    uint8_t cells[BINNED_ROWS];
} cell_sums;

/* In scratch memory, for `rows` in all, and grids or trees of at most `cells`. */
cell_sums cell_sums_new(job *work, size_t rows, size_t columns, size_t cells, size_t outputs);

/* A value's bin is the number of borders below it, of which there are at most 255. */
void bins_fill(bin_column *column, const double *borders, size_t border_count, const double *values,
               size_t count);

/* Adds the values of one cell to one row's sums. */
static inline void cell_sums_add(const cell_sums *all, size_t row, double step,
                                 const int8_t *values) {
    for (size_t r = 0; r < all->sums.cols; r++)
        dense_row(all->sums, row)[r] += step * values[r];
}

/* Adds the sums, times the gains, to as many rows as `scores` has, and clears them. */
void cell_sums_finish(const cell_sums *all, const double *gains, dense scores);

#endif
