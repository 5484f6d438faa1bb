/* The units of a table's columns and of y. A unit is kept as powers of the symbols that the caller
 * wrote, so that a constant's unit can be given back in them. Two units agree if they have the same
 * dimension and the same size, as N*m and J do. */
#ifndef BASIS_SYMBOLIC_MODEL_UNITS_H
#define BASIS_SYMBOLIC_MODEL_UNITS_H

#include "symbolic/model/names.h"
#include "symbolic/model/unit_symbols.h"

enum { MAX_UNIT_SYMBOLS = 24, UNIT_SYMBOL_SIZE = 32 };
/* SI's, and one for each symbol that is not known. */
enum { MAX_DIMENSIONS = SI_DIMENSIONS + MAX_UNIT_SYMBOLS };

/* Smaller powers are rounding errors. */
#define LEAST_UNIT_POWER 1e-9

typedef struct unit {
    double powers[MAX_UNIT_SYMBOLS];
    bool given;
} unit;

typedef struct table_units {
    size_t columns, symbol_count;
    char symbols[MAX_UNIT_SYMBOLS][UNIT_SYMBOL_SIZE];
    unit_meaning meanings[MAX_UNIT_SYMBOLS];
    unit of[]; /* the columns, then y */
} table_units;

/* Whether it is a list or an object of texts. */
bool units_have_their_form(const entry *given);
/* y must have a unit, and so must the marked columns: all, for NULL. Release it with memory_free.
 */
table_units *units_read(job *work, const entry *given, column_names columns, const bool *needed);

void unit_dimension(const table_units *units, const unit *of, double dimension[MAX_DIMENSIONS]);
bool unit_has_dimension(const table_units *units, const unit *of);
/* Whether it has no dimension, and a size of 1. */
bool unit_is_one(const table_units *units, const unit *of);
/* As in kg*m/s^2. */
void write_unit(writer *out, const table_units *units, const unit *of);

#endif
