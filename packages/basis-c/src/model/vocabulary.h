/* The levels of rows in partitions. A sample lacks many of the levels that have several rows in
 * all, so each partition lists its own, with enough to tell whether they stand on several
 * observations (repeats.h). The lists merge, and exist only as bytes. */
#ifndef BASIS_MODEL_VOCABULARY_H
#define BASIS_MODEL_VOCABULARY_H

#include "data/dataset.h"
#include "sections/sections.h"

/* The rows are read through the sample's schema. `ids` is as from find_row_ids, for the sample. */
void vocabulary_write(writer *out, const dataset *rows, const bool *ids);
void vocabularies_merge(writer *out, reader *first, reader *second);
/* Adds the levels that stand to the sample's schema, and makes its rows readable through that. */
void vocabulary_adopt(reader *in, schema *table, dataset *rows);

/* Whether a column is listed. One in which the sample repeats no value is taken for an id. */
static inline bool vocabulary_lists(const column_schema *column) {
    return column->kind == COLUMN_CATEGORY && column->levels;
}

#endif
