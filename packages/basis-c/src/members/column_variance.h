/* The variance that a score gains from cells of a kind that training did not have. */
#ifndef BASIS_MEMBERS_COLUMN_VARIANCE_H
#define BASIS_MEMBERS_COLUMN_VARIANCE_H

#include "data/dataset.h"
#include "sections/sections.h"

/* A cell d spans outside [low, high] adds drift·d²/(1 + d²) + trend·d². */
typedef struct column_variance {
    size_t column;
    double low, high; /* equal, and unused, for a category */
    double drift, trend;
    double unknown; /* for a gap or a new level */
} column_variance;

typedef struct column_variances {
    size_t count;
    column_variance *each; /* for memory_free */
} column_variances;

/* `derivatives`, unless NULL, gets the derivatives with respect to the columns that are listed. */
double column_variances_at(const column_variances *all, const dataset *rows, size_t row,
                           double *derivatives);

/* For `count` rows from `first` on, in scratch memory. */
double *column_variances_of_rows(job *work, const column_variances *all, const dataset *rows,
                                 size_t first, size_t count);

void column_variances_write(writer *out, const column_variances *all);
/* Free the result even after a failure. */
column_variances column_variances_read(reader *in, const schema *table);

#endif
