/* How much more often than its weight alone a row should be sampled, so that the sample misses
 * neither a rare class nor a column that is nearly always the same. */
#ifndef BASIS_VALIDATION_RARITY_H
#define BASIS_VALIDATION_RARITY_H

#include "data/dataset.h"

typedef struct sparse_column {
    size_t index;
    double usual, boost;
} sparse_column;

/* In scratch memory. A zeroed one makes every row equally rare. */
typedef struct rarities {
    double *by_class;
    sparse_column *columns;
    size_t column_count;
} rarities;

rarities rarities_new(job *work, const dataset *rows, bool with_columns);
double rarity_of(const rarities *table, const dataset *rows, size_t row);

#endif
