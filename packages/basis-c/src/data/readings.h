/* What a column's texts, taken together, can be read as. Nothing is refused here. */
#ifndef BASIS_DATA_READINGS_H
#define BASIS_DATA_READINGS_H

#include "data/dataset.h"

typedef struct cell_text {
    slice text; /* trimmed */
    size_t rows, first_row;
} cell_text;

/* The distinct texts that some row has, without those that stand for gaps. In scratch memory. */
typedef struct column_texts {
    cell_text *at;
    size_t count;
    column_kind declared; /* by the column's type */
    bool has_values;      /* that are not text */
} column_texts;

column_texts texts_of(job *work, const basis_column *source, const dataset *rows);

/* The two conventions on which the columns of one file agree. */
typedef enum {
    DECIMAL_POINT = 1,
    DECIMAL_COMMA = 2,
    DAY_BEFORE_MONTH = 4,
    MONTH_BEFORE_DAY = 8
} convention;

typedef struct reading {
    column_kind kind; /* a category if the texts fit no other */
    spelling spelt;
    unsigned proves;  /* a convention without which they would not fit */
    bool has_measure; /* the unit is neither a currency nor % */
    /* If `doubt` is set, that text has another value in the rival form, which fits them all too. */
    const cell_text *doubt;
    spelling_form rival;
    bool is_usual; /* the first form is what any program would take */
    /* If it is a category: */
    bool are_codes;                         /* they only resemble numbers or dates */
    const cell_text *not_number, *not_time; /* with which each reading failed */
} reading;

reading reading_of(job *work, const column_texts *texts);
/* The convention that a form follows; 0 for a year first. */
unsigned convention_of(spelling_form form);

#endif
