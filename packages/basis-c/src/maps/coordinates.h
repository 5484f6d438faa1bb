/* The complete, bounded numbers in which the default model's kernels and thresholds see a row. */
#ifndef BASIS_MAPS_COORDINATES_H
#define BASIS_MAPS_COORDINATES_H

#include "linalg/dense.h"
#include "maps/variable.h"

/* Payloads store these numbers. */
typedef enum coordinate_kind {
    COORDINATE_VALUE,     /* held within low and high */
    COORDINATE_GAP,       /* 1 for a gap */
    COORDINATE_INDICATOR, /* 1 for the level `low` */
    COORDINATE_TABLE,     /* a number per level */
    COORDINATE_KINDS
} coordinate_kind;

typedef struct coordinate {
    variable of;
    coordinate_kind kind;
    double low, high;
    double fill; /* for a gap or an unknown level */
    size_t levels;
    float *table;
} coordinate;

/* An encoder for a dataset, whose width is the number of coordinates. */
typedef struct coordinates {
    row_encoder encoder;
    coordinate *each;
} coordinates;

coordinate coordinate_copy(job *work, const coordinate *axis);

/* Zeroed ones. */
coordinates coordinates_new(job *work, size_t count);
coordinates coordinates_copy(job *work, const coordinates *all);
/* Copies of those listed, or of the first if `chosen` is NULL. */
coordinates coordinates_select(job *work, const coordinates *all, const size_t *chosen,
                               size_t count);
void coordinates_free(coordinates *set);

/* From its variable's value, or from the cells. */
double coordinate_of_value(const coordinate *axis, double value);
double coordinate_value(const coordinate *axis, variable_cells cells);
/* Its derivative with respect to one of the cells. */
double coordinate_derivative(const coordinate *axis, variable_cells cells, int side);

/* The same rows, with these as their inputs. */
dataset coordinates_view(const coordinates *set, const dataset *rows);

void coordinates_write(writer *out, const coordinates *set);
/* Free the result even after a failure. */
coordinates coordinates_read(reader *in, const schema *table, variable_scope scope);

#endif
