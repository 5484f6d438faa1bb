/* How much more often than its weight alone a row should be sampled, so that a sample misses no
 * *stratum* of a column: a level, its gaps, its usual value, or one of equal parts of its range. */
#ifndef BASIS_DATA_RARITY_H
#define BASIS_DATA_RARITY_H

#include "data/dataset.h"

typedef struct column_strata {
    double low, high;
    double usual;          /* the value of most cells, if one has a majority */
    size_t lead;           /* of that value over the others, in Boyer and Moore's vote */
    size_t parts;          /* of the range; 0 where the strata are levels */
    double parts_per_half; /* half a range cannot overflow */
    double *rarities;
} column_strata;

/* In scratch memory. A zeroed one makes every row equally rare. */
typedef struct rarities {
    column_strata *columns;
    double *cells; /* room for a row */
} rarities;

/* A stratum is rare if it has less than the `wanted` share of the weight. */
rarities rarities_new(job *work, const dataset *rows, size_t parts, double wanted);
/* That of the row's rarest stratum, and at least 1. */
double rarity_of(const rarities *table, const dataset *rows, size_t row);
/* Turns the shares of any strata, such as classes, into their rarities. */
void shares_to_rarities(double *values, size_t count, double wanted);

/* A share of the weight that has underflowed counts as this, so that it can be divided by. */
#define LEAST_SHARE 1e-200

#endif
