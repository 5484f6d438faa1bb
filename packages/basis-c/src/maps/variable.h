/* One number that the default model reads from a column, or from two. A time gives several. */
#ifndef BASIS_MAPS_VARIABLE_H
#define BASIS_MAPS_VARIABLE_H

#include <math.h>

#include "data/calendar.h"
#include "data/dataset.h"
#include "sections/sections.h"

/* Payloads store these numbers. */
typedef enum variable_kind {
    VARIABLE_NUMBER, /* the cell itself */
    VARIABLE_LEVEL,
    VARIABLE_TIME_OF_DAY, /* in [0, 1) */
    VARIABLE_WEEKDAY,     /* seven levels */
    VARIABLE_TIME_OF_YEAR,
    VARIABLE_PHASE,     /* of a number that has a period, in [0, 1) */
    VARIABLE_PAIR,      /* of two other variables; see pair.h */
    VARIABLE_MONTH_DAY, /* a level per day, as calendar_day has it */
    VARIABLE_HOLIDAY,   /* 0 on an ordinary day, or else 1 + the first of its rules that applies */
    VARIABLE_WORDS,     /* one of a text's word scores */
    VARIABLE_MONTH,     /* from 0 to 11, as a number */
    VARIABLE_KINDS
} variable_kind;

enum { MAX_HOLIDAYS = 32 };

typedef struct variable {
    size_t column; /* of a pair, its first */
    variable_kind kind;
    double origin, period; /* of a phase */
    struct variable_pair *pair;
    size_t word_score;
    size_t holiday_count;
    holiday holidays[MAX_HOLIDAYS];
} variable;

/* The cells that a variable reads. For one column, both are that column's. */
typedef struct variable_cells {
    double at[2];
} variable_cells;

static inline variable_cells one_cell(double cell) {
    return (variable_cells){{cell, cell}};
}

/* The cells of `own` on the sides whose bit is set, and those of `usual` on the others. */
static inline variable_cells mixed_cells(variable_cells own, variable_cells usual, unsigned sides) {
    return (variable_cells){{(sides & 1 ? own : usual).at[0], (sides & 2 ? own : usual).at[1]}};
}

/* The column of its first (0) or second (1) cell. */
size_t variable_column(const variable *of, int side);
/* Where a dataset has the cell of a variable that is no pair. Word scores follow the columns. */
size_t variable_cell_column(const variable *of, const schema *table);
variable_cells variable_cells_of(const variable *of, const dataset *rows, size_t row);

bool variable_has_levels(const variable *of);
/* 0 for a variable without levels. */
size_t variable_levels(const schema *columns, const variable *of);
/* NAN for a gap, and for a level that is not known. */
double variable_value(const variable *of, variable_cells cells);
/* The value's derivative with respect to one of the cells. */
double variable_derivative(const variable *of, variable_cells cells, int side);

/* A term or a coordinate owns its variable's pair. */
variable variable_copy(job *work, const variable *of);
void variable_free(variable *of);

/* What a variable in a file may read, beside one column. */
typedef enum {
    READS_COLUMN,
    READS_PAIR,
    READS_PREDICTION /* as the column after the last */
} variable_scope;

void variable_write(writer *out, const variable *of);
/* Free the result even after a failure. */
variable variable_read(reader *in, const schema *table, variable_scope scope);

#endif
