/* Learning a schema's columns from the training rows. */
#ifndef BASIS_DATA_INFERENCE_H
#define BASIS_DATA_INFERENCE_H

#include "base/order.h"
#include "data/table.h"
#include "params/document.h"
#include "params/parameters.h"

/* Fills in a new schema, and makes the open rows readable through it. `categorical` is that
 * parameter's list, or NULL. */
bool infer_schema(job *work, schema *table, const parameters *params, dataset *rows);

/* The rest are its steps, for the kinds of column and for rows that come in parts. */

typedef struct sorted_cells {
    weighted_value *at; /* in scratch memory, as order_values leaves them */
    size_t count;
} sorted_cells;

/* Finds whether a column has gaps, and makes its median the fill. Returns its other cells. With
 * `only_with_gaps`, a column that has none is spared the sorting, and gets no fill. */
sorted_cells learn_quantity(job *work, const dataset *rows, column_reader from, bool only_with_gaps,
                            column_schema *facts);

/* Makes a column's levels those of `earlier` or, if that is NULL, those that X declares in order.
 * False, leaving it without levels, if they repeat or some cell is not among them. */
bool learn_scale(job *work, const dataset *rows, size_t column, const struct level_set *earlier,
                 column_schema *facts);

void mark_categorical(job *work, schema *table, const parameters *params);
void check_level(job *work, const dataset *rows, size_t column, slice text);

#endif
