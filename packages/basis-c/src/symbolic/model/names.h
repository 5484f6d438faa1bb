/* Columns' names, as a formula's text spells them. */
#ifndef BASIS_SYMBOLIC_MODEL_NAMES_H
#define BASIS_SYMBOLIC_MODEL_NAMES_H

#include "data/schema.h"
#include "symbolic/model/decimal.h"
#include "symbolic/model/sym_model.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

typedef struct column_names {
    size_t count;
    const char **names;              /* NULL for x0, x1, ... */
    const constant_names *constants; /* to name those with levels; may be NULL */
} column_names;

/* The array is in scratch memory. */
column_names column_names_of(job *work, const schema *table, size_t inputs);
/* Checks the caller's list, which may be NULL. The array is in scratch memory. */
column_names column_names_read(job *work, const basis_document *names, size_t inputs);

/* Its name, or x0, x1, ... in `spare`. */
const char *column_name(column_names columns, size_t column, phrase *spare);

/* All else in a text is bounded by the formats, but a name may be long and repeated often. */
enum { MAX_NAME_TEXT = 16 << 20 };

/* Add to `total` the bytes that a formula's text spends on names, and refuse it past that limit. */
void count_tree_names(job *work, const tree_formula *formula, column_names columns, double *total);
void count_family_names(job *work, const family_formula *formula, column_names columns,
                        double *total);

/* A column's name, or beyond the columns that of a family's term. */
void write_source(writer *out, size_t source, column_names columns);

#endif
