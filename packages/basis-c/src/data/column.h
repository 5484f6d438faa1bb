/* What a model knows about one column, and the operations that make a kind of column.
 *
 * Each kind is one file that fills a `column_ops`. Its number is in `column_kind`, and its entry in
 * COLUMN_KINDS. Other code asks the questions at the end of this file, and names no kind. */
#ifndef BASIS_DATA_COLUMN_H
#define BASIS_DATA_COLUMN_H

#include "base/bytes.h"
#include "data/dates.h"
#include "data/spellings.h"
#include "data/zones.h"

/* Payloads store these numbers. */
typedef enum {
    COLUMN_NUMBER,
    COLUMN_CATEGORY,
    COLUMN_TIME,
    COLUMN_ORDERED,
    COLUMN_DURATION,
    COLUMN_TEXT,
    COLUMN_KIND_COUNT
} column_kind;

typedef struct column_schema {
    char *name; /* all columns have one, or none has */
    column_kind kind;
    bool has_gaps;   /* in training */
    size_t levels;   /* 0 unless its kind has levels */
    unsigned cycles; /* a bit per time_cycle; 0 unless a time */
    double fill;     /* a typical value for a gap; NAN if none is known */
    double scale;
    struct level_set *known; /* see levels.h; NULL unless its kind has levels */
    spelling spelt;          /* of its texts, unless its kind has levels */
    time_zone zone;          /* whose clock the cells of a time are on */
    struct lexicon *words;   /* see lexicon.h; NULL unless a text */
    size_t first_input;
    size_t first_score; /* the cell of its first word score */
} column_schema;

struct dataset;

typedef struct column_ops {
    const char *name;
    /* Whether cells are positions among `known`, and whether their order and size mean something.
     */
    bool has_levels, is_quantity;

    /* Reading. A column is of this kind if it has this type, or if readings.h finds it so. */
    basis_column_type type;
    /* NAN if a trimmed text is no cell of this column. `named` is the zone that the text may name.
     * NULL if the kind has levels. */
    double (*parse)(slice text, const column_schema *column, time_zone named);
    const char *bare_number; /* what a message calls a number of this type */
    const char *remedy;      /* for a cell of another kind */
    /* Fills in the schema's entry from the training rows, whose cells cannot be read yet.
     * `complete` says that X holds only finite numbers. */
    void (*learn)(job *work, const struct dataset *rows, size_t column, bool complete,
                  column_schema *facts);
    /* With levels: revises that entry once all cells can be read. `stands` is from standing_levels,
     * and may be spoilt. True if the entry changed. */
    bool (*settle)(job *work, const struct dataset *rows, size_t column, bool *stands,
                   column_schema *facts);

    /* Encoding. A map that has no coordinates of its own sees `width` inputs for the column. A
     * slope is an input's derivative with respect to a cell that is no gap. */
    size_t (*width)(const column_schema *column);
    double (*input)(const column_schema *column, double cell, size_t j);
    double (*slope)(const column_schema *column, double cell, size_t j); /* NULL without order */

    /* Saving what follows the levels in COLS; both NULL if nothing does. False means invalid. */
    void (*write)(writer *out, const column_schema *column);
    bool (*read)(reader *in, column_schema *column);
} column_ops;

extern const column_ops NUMBER_COLUMN, CATEGORY_COLUMN, TIME_COLUMN, ORDERED_COLUMN,
    DURATION_COLUMN, TEXT_COLUMN;
extern const column_ops *const COLUMN_KINDS[COLUMN_KIND_COUNT];

static inline const column_ops *kind_of(const column_schema *column) {
    return COLUMN_KINDS[column->kind];
}

static inline bool column_has_levels(const column_schema *column) {
    return kind_of(column)->has_levels;
}

static inline bool column_is_quantity(const column_schema *column) {
    return kind_of(column)->is_quantity;
}

/* Whether cells are the ranks of levels. */
static inline bool column_is_scale(const column_schema *column) {
    return column_has_levels(column) && column_is_quantity(column);
}

/* Whether cells are seconds since 1970, on the clock of the column's zone. */
static inline bool column_is_time(const column_schema *column) {
    return column->kind == COLUMN_TIME;
}

#endif
