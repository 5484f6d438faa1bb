/* Reading X through a schema. */
#ifndef BASIS_DATA_TABLE_H
#define BASIS_DATA_TABLE_H

#include "data/dataset.h"
#include "params/scalar.h"

/* How one column's cells are read. A cell with a code is by_code's entry; another is the source's
 * number or, without one, `missing`. */
typedef struct column_reader {
    basis_column source;
    const double *by_code;
    double missing;
} column_reader;

/* NAN for a gap, and for a level that is unknown. */
double reader_cell(const column_reader *from, size_t source_row);
/* Refuses a cell that is not of its column's kind. Its arrays are in scratch memory. */
column_reader reader_new(job *work, const dataset *rows, size_t column);

/* The zone that the caller gave, once it is known to be valid. */
time_zone column_zone(job *work, const basis_column *source);

/* The kind that a type declares. Booleans and integers are numbers. */
column_kind kind_of_type(basis_column_type type);

/* Gives the inputs of each column's kind, for any schema. Its width is the schema's `inputs`. */
extern const row_encoder SCHEMA_ENCODER;
/* Turns derivatives with respect to those inputs of one row into ones with respect to its cells.
 * Those of a level and of a gap are 0, and those of a time are per second. */
void inputs_pull_back(const dataset *rows, size_t row, const double *by_input, double *by_column);

/* Opens rows for a fitted model, finding X's columns by name if both have names. */
bool table_open(job *work, const schema *table, const basis_data *data, dataset *rows);
/* Makes open rows, whose X is aligned, readable through their schema. `complete` says that X holds
 * only finite numbers. */
bool table_attach(job *work, dataset *rows, bool complete);

/* As basis_read_cells. */
void table_read_quantities(job *work, const schema *table, const basis_matrix *x, double *cells);

/* For formulas: X's columns in the schema's order, if they are complete numbers; or else NULL. */
const basis_matrix *table_as_numbers(job *work, const schema *table, const basis_matrix *x);

/* Refuses a text that is longer than a level may be. */
void check_text_length(job *work, const dataset *rows, size_t column, slice text);
/* What the words of a column's value are read from, as level_text has it. Empty after a failure. */
slice column_text(job *work, const dataset *rows, size_t column, scalar value, char *room);

#endif
