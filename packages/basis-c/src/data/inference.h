/* Learning a schema's columns from the training rows. */
#ifndef BASIS_DATA_INFERENCE_H
#define BASIS_DATA_INFERENCE_H

#include "base/text.h"
#include "data/dataset.h"
#include "params/document.h"

/* Fills in a new schema, and makes the open rows readable through it. `categorical` is that
 * parameter's list, or NULL. */
bool infer_schema(job *work, schema *table, const entry *categorical, dataset *rows);

/* The rest are its steps, for rows that come in parts. */

/* Per column, in scratch memory: whether `categorical` lists it. */
bool *listed_columns(job *work, const schema *table, const entry *categorical);
void mark_categorical(job *work, schema *table, const entry *categorical);
/* A column without a value is a category, which accepts anything later. */
column_kind infer_kind(job *work, const dataset *rows, size_t column);
void check_level(job *work, const dataset *rows, size_t column, slice text);
/* Whether so many read as numbers or dates that infer_kind would refuse a column of them. */
bool levels_are_ambiguous(const column_schema *column);

#endif
