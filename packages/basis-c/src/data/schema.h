/* What a model knows about its table: each column's name, kind and levels, and the labels.
 * It never changes once a model holds it, and the models of a stream share it. */
#ifndef BASIS_DATA_SCHEMA_H
#define BASIS_DATA_SCHEMA_H

#include "data/column.h"

/* See labels.h. */
typedef struct label_table {
    size_t count; /* 0 if the labels are their own codes */
    struct scalar *values;
} label_table;

typedef struct schema {
    atomic_size_t references;
    size_t columns; /* may be 0 in a formula without names, whose file can claim any number */
    column_schema *column;
    size_t inputs; /* at least 1: if no column has any, there is one that is always 0 */
    label_table labels;
    spelling_form target_form; /* of the numbers in y, if it came as text */
    size_t word_scores;        /* of all columns. They follow the columns among a row's cells */
} schema;

static inline size_t schema_cells(const schema *of) {
    return of->columns + of->word_scores;
}

/* Unnamed columns of complete numbers. Call schema_count_inputs after making them anything else. */
schema *schema_new(job *work, size_t columns);
bool schema_count_inputs(job *work, schema *table);
schema *schema_retain(const schema *table);
void schema_release(schema *table);

/* Gives a column of a new schema the spelling and the zone of another. */
void column_take_spelling(job *work, column_schema *column, const column_schema *from);

/* Whether the inputs are just the columns, and a file need say nothing more about them. */
bool schema_is_numeric(const schema *table);
/* Whether two give every input and every code the same meaning. */
bool schemas_agree(const schema *a, const schema *b);
/* The column behind an input. */
size_t schema_column_of(const schema *table, size_t input);

static inline bool schema_has_names(const schema *of) {
    return of->columns && of->column[0].name;
}

#endif
