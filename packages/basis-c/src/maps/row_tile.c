#include "maps/row_tile.h"

#include <string.h>

#include "maps/pair.h"

static bool same_variable(const variable *a, const variable *b) {
    return a && !a->pair && a->column == b->column && a->kind == b->kind &&
           a->origin == b->origin && a->period == b->period && a->word_score == b->word_score &&
           a->holiday_count == b->holiday_count &&
           memcmp(a->holidays, b->holidays, a->holiday_count * sizeof *a->holidays) == 0;
}

static void read_cells(const row_tile *tile, const variable *of, double *cells) {
    dataset_column(tile->rows, tile->first, tile->count,
                   variable_cell_column(of, tile->rows->schema), cells);
}

const double *row_tile_values(row_tile *tile, const variable *of) {
    if (same_variable(tile->held, of))
        return tile->values;
    tile->held = of;
    if (!of->pair) {
        read_cells(tile, of, tile->values);
        for (size_t i = 0; i < tile->count && of->kind > VARIABLE_LEVEL; i++)
            tile->values[i] = variable_value(of, one_cell(tile->values[i]));
        return tile->values;
    }
    const variable *sides = of->pair->sides;
    read_cells(tile, &sides[0], tile->cells[0]);
    read_cells(tile, &sides[1], tile->cells[1]);
    bool plain = sides[0].kind <= VARIABLE_LEVEL && sides[1].kind <= VARIABLE_LEVEL;
    for (size_t i = 0; i < tile->count; i++) {
        double a = tile->cells[0][i], b = tile->cells[1][i];
        tile->values[i] =
            plain ? pair_value_of(of->pair, a, b) : variable_value(of, (variable_cells){{a, b}});
    }
    return tile->values;
}

void row_tile_coordinate(row_tile *tile, const coordinate *axis, double *restrict values) {
    const double *restrict from = row_tile_values(tile, &axis->of);
    double low = axis->low, high = axis->high, fill = axis->fill;
    size_t count = tile->count;
    /* The two commonest kinds are written so that the compiler vectorises them. */
    if (axis->kind == COORDINATE_VALUE)
        for (size_t i = 0; i < count; i++) {
            double below = from[i] > high ? high : from[i], held = from[i] < low ? low : below;
            values[i] = from[i] == from[i] ? held : fill;
        }
    else if (axis->kind == COORDINATE_INDICATOR)
        for (size_t i = 0; i < count; i++) {
            double other = from[i] == from[i] ? 0 : fill;
            values[i] = from[i] == low ? 1 : other;
        }
    else
        for (size_t i = 0; i < count; i++)
            values[i] = coordinate_of_value(axis, from[i]);
}

void row_tile_warped(row_tile *tile, const coordinates *axes, const column_warp *warps,
                     double *values) {
    for (size_t j = 0; j < axes->encoder.width; j++, values += tile->count) {
        row_tile_coordinate(tile, &axes->each[j], values);
        if (warps)
            warp_values(warps[j], values, tile->count);
    }
}
