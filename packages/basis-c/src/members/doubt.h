/* The variance that a score gains from cells of a kind that training did not have. */
#ifndef BASIS_MEMBERS_DOUBT_H
#define BASIS_MEMBERS_DOUBT_H

#include "data/dataset.h"

/* A cell d spans outside [low, high] adds drift·d²/(1 + d²) + trend·d². */
typedef struct column_doubt {
    size_t column;
    double low, high; /* equal, and unused, for a category */
    double drift, trend;
    double unknown; /* for a gap or a new level */
} column_doubt;

typedef struct doubts {
    size_t count;
    column_doubt *each; /* for memory_free */
} doubts;

/* `slopes`, unless NULL, gets the derivatives with respect to the columns that have a doubt. */
double doubts_variance(const doubts *all, const dataset *rows, size_t row, double *slopes);

#endif
