/* What a model knows about its table: each column's name, kind and levels, and the labels.
 * It never changes once a model holds it, and the models of a stream share it. */
#ifndef BASIS_DATA_SCHEMA_H
#define BASIS_DATA_SCHEMA_H

#include "base/job.h"
#include "data/dates.h"

/* Payloads store these numbers. */
typedef enum { COLUMN_NUMBER, COLUMN_CATEGORY, COLUMN_TIME } column_kind;

extern const char *const COLUMN_KIND_NAMES[3];

/* A column's inputs are, in this order,
 *   number    itself, and a flag if it has gaps;
 *   time      (seconds − fill) / scale, a sine and a cosine per cycle, and that flag;
 *   category  an indicator per level. */
typedef struct column_schema {
    char *name; /* all columns have one, or none has */
    column_kind kind;
    bool has_gaps;   /* in training */
    size_t levels;   /* 0 unless a category */
    unsigned cycles; /* a bit per time_cycle */
    double fill;     /* a typical value for a gap; NAN if none is known, and gaps are refused */
    double scale;
    struct level_set *known; /* see levels.h; NULL unless a category */
    size_t first_input;
} column_schema;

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
} schema;

/* Unnamed columns of complete numbers. Call schema_count_inputs after making them anything else. */
schema *schema_new(job *work, size_t columns);
bool schema_count_inputs(job *work, schema *table);
schema *schema_retain(const schema *table);
void schema_release(schema *table);

size_t column_width(const column_schema *column);
/* Whether the inputs are just the columns. */
bool schema_is_numeric(const schema *table);
/* Whether two give every input and every code the same meaning. */
bool schemas_agree(const schema *a, const schema *b);
/* The column behind an input. */
size_t schema_column_of(const schema *table, size_t input);

static inline bool schema_has_names(const schema *of) {
    return of->columns && of->column[0].name;
}

#endif
