/* Learning a schema's columns from the training rows. */
#ifndef BASIS_DATA_SURVEY_H
#define BASIS_DATA_SURVEY_H

#include "data/dataset.h"
#include "params/document.h"

/* Fills in a new schema, and makes the open rows readable through it. `categorical` is that
 * parameter's list, or NULL. */
bool survey_table(job *work, schema *table, const entry *categorical, dataset *rows);

#endif
