/* Deciding a column's kind, spelling and zone from its cells, and refusing a real ambiguity. */
#ifndef BASIS_DATA_RECOGNITION_H
#define BASIS_DATA_RECOGNITION_H

#include "data/dataset.h"

/* The conventions that the text columns of a table prove. They are looked for at most once, when a
 * column cannot decide for itself. Start with only the rows set. */
typedef struct table_conventions {
    const dataset *rows;
    bool known;
    unsigned proven;
} table_conventions;

/* Sets the kind, the spelling and the zone. A column without a value is a category, which accepts
 * anything later. */
void recognise_column(job *work, table_conventions *table, size_t column, column_schema *facts);
/* Gives a column whose form is plain so far that of these rows, if they are of its kind. */
void recognise_spelling(job *work, const dataset *rows, size_t column, column_schema *facts);

/* Whether a category's levels are many, and a fit would not take a column of them for text. */
bool levels_are_ambiguous(job *work, const column_schema *column);

/* For y, weights and the X of a formula, whose columns have no schema: the matrix with numbers in
 * place of the texts that spell numbers or durations. Other texts stay, for messages to name. A
 * doubt is settled by `form` or, while that is plain, by the table's X, which is `beside`. A plain
 * `form` becomes the first other one that is found. In scratch memory, and NULL after a failure. */
const basis_matrix *matrix_read_numbers(job *work, const basis_matrix *matrix, const char *name,
                                        const basis_matrix *beside, spelling_form *form);

#endif
