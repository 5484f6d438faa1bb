/* A sum of terms in one variable each: a curve through knots, or a value per level.
 * A curve is flat beyond its outer knots. A trend is what carries it on from there. */
#ifndef BASIS_MAPS_EFFECTS_H
#define BASIS_MAPS_EFFECTS_H

#include "linalg/dense.h"
#include "maps/row_tile.h"

typedef struct effect {
    variable of;
    size_t slots;   /* the knots or levels, and one more for a gap or an unknown level */
    double *knots;  /* ascending; NULL for levels */
    double *values; /* slots × outputs */
    double *trend;  /* per output, the change per span of the knots; NULL if there is none */
    double reach;   /* the spans beyond the knots at which the trend stops */
    bool fades;     /* whether it then returns to nothing over as many spans again */
    double centre;  /* while fitting: the rows' mean place between the outer knots, 0 to 1 */
} effect;

typedef struct effect_sum {
    size_t count, outputs;
    effect *terms;
    double *constant; /* per output */
} effect_sum;

/* A value lies `fraction` of the way from this slot to the next. */
typedef struct term_place {
    uint32_t slot;
    double fraction;
} term_place;

term_place term_find(const effect *part, double value);
/* Adds the term at these cells to each output's score. */
void term_add(const effect *part, size_t outputs, variable_cells cells, double *scores);
/* The same for each row of a tile. */
void term_add_tile(const effect *part, row_tile *tile, dense scores);
/* Adds its derivatives with respect to one cell, which lie `step` apart. */
void term_add_derivatives(const effect *part, size_t outputs, variable_cells cells, int side,
                          double *slopes, size_t step);

void term_free(effect *part);
void effects_free(effect_sum *sum);

/* Multiplies each output by a factor. */
void effects_scale(effect_sum *sum, const double *factors);

void effects_write(writer *out, const effect_sum *sum);
/*  Free the result even after a failure. */
effect_sum effects_read(reader *in, const schema *table, size_t outputs, variable_scope scope);

#endif
