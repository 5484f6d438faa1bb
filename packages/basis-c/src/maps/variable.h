/* One number that the default model reads from a column. A time gives several. */
#ifndef BASIS_MAPS_VARIABLE_H
#define BASIS_MAPS_VARIABLE_H

#include <math.h>

#include "data/dataset.h"
#include "sections/sections.h"

/* Payloads store these numbers. */
typedef enum variable_kind {
    VARIABLE_NUMBER, /* the cell itself */
    VARIABLE_LEVEL,
    VARIABLE_TIME_OF_DAY, /* in [0, 1) */
    VARIABLE_WEEKDAY,     /* seven levels */
    VARIABLE_TIME_OF_YEAR,
    VARIABLE_PHASE, /* of a number that has a period, in [0, 1) */
    VARIABLE_KINDS
} variable_kind;

typedef struct variable {
    size_t column;
    variable_kind kind;
    double origin, period; /* of a phase */
} variable;

enum { WEEKDAYS = 7 };

static inline bool variable_has_levels(variable of) {
    return of.kind == VARIABLE_LEVEL || of.kind == VARIABLE_WEEKDAY;
}

/* 0 for a variable without levels. */
size_t variable_levels(const schema *columns, variable of);
/* NAN if the cell is. */
double variable_value(variable of, double cell);
/* The value's derivative with respect to the cell. */
double variable_derivative(variable of);

void variable_write(writer *out, variable of);
/* With `extra`, it may read one number past the last column. */
variable variable_read(reader *in, const schema *table, bool extra);

#endif
