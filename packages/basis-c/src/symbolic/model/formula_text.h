/* Formulas as text. */
#ifndef BASIS_SYMBOLIC_MODEL_FORMULA_TEXT_H
#define BASIS_SYMBOLIC_MODEL_FORMULA_TEXT_H

#include "base/bytes.h"
#include "symbolic/model/sym_model.h"

typedef struct column_names {
    size_t count;
    const char **names; /* NULL for x0, x1, ... */
} column_names;

/* Checks the caller's list, which may be NULL. The array is in scratch memory. */
column_names column_names_read(job *work, const basis_document *names, size_t inputs);

/* All else in a text is bounded by the formats, but a name may be long and repeated often. */
enum { MAX_NAME_TEXT = 16 << 20 };

/* Add to `total` the bytes that a formula's text spends on names, and refuse it past that limit. */
void count_tree_names(job *work, const tree_formula *formula, column_names columns, double *total);
void count_family_names(job *work, const family_formula *formula, column_names columns,
                        double *total);

void write_tree_text(writer *out, const tree_formula *formula, column_names columns);
void write_family_text(writer *out, const family_formula *formula, column_names columns);

#endif
