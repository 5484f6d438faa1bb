/* The names of columns, and finding columns by them. */
#ifndef BASIS_DATA_NAMES_H
#define BASIS_DATA_NAMES_H

#include "data/dataset.h"
#include "params/document.h"
#include "params/parameters.h"

/* Takes X's names, if it has any. They must be distinct. */
bool schema_take_names(job *work, schema *table, const basis_matrix *x);
/* Takes a list of one distinct text per column. False if it is anything else. */
bool schema_read_names(job *work, schema *table, const entry *list);
/* Adds a list, or null without names. */
void document_add_names(job *work, basis_document *document, const char *key, const schema *table);
/* X's columns in the schema's order, in scratch memory; NULL after a failure. */
const basis_matrix *schema_align(job *work, const schema *table, const basis_matrix *x);

/* The column that a name or a position stands for. Messages begin with `asker`. 0 after a failure.
 */
size_t schema_find_column(job *work, const schema *table, const entry *column, const char *asker);
/* Per column, in scratch memory: whether this parameter lists it. */
bool *listed_columns(job *work, const schema *table, const parameters *params, param_id id);
/* The same for `categorical` and `text` together, whose cells are levels whatever they look like.
 */
bool *declared_levels(job *work, const schema *table, const parameters *params);

/* A column's name in quotes, or else its position. */
phrase phrase_of_column(const schema *table, size_t column);
/* The same for the column behind an input. */
phrase phrase_of_input(const dataset *rows, size_t j);

#endif
