/* Learning a schema's columns from the training rows. */
#ifndef BASIS_DATA_SURVEY_H
#define BASIS_DATA_SURVEY_H

#include "base/text.h"
#include "data/dataset.h"
#include "params/document.h"

/* Fills in a new schema, and makes the open rows readable through it. `categorical` is that
 * parameter's list, or NULL. */
bool survey_table(job *work, schema *table, const entry *categorical, dataset *rows);

/* Some of its steps. A column without a value is a category, which accepts anything later. */
void survey_mark_categorical(job *work, schema *table, const entry *list);
column_kind survey_kind(job *work, const dataset *rows, size_t column);
void survey_check_level(job *work, const dataset *rows, size_t column, slice text);

#endif
