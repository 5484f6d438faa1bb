/* Counts how the cells of one column fall, among the training rows or among new ones. */
#ifndef BASIS_RESPONSE_CENSUS_H
#define BASIS_RESPONSE_CENSUS_H

#include "base/memory.h"
#include "data/dataset.h"

/* A quantity's cells are counted against ascending cuts. Those outside [low, high] are unfamiliar.
 */
typedef struct census_plan {
    size_t cut_count; /* 0 if the column has levels */
    const double *cuts;
    double low, high;
} census_plan;

/* Numbers of rows. The arrays are in scratch memory. */
typedef struct census {
    double rows, gaps;
    double unfamiliar;       /* of no known level, or outside the plan's range */
    double placed;           /* those that have a known level, or a quantity */
    size_t count;            /* of the levels, or else of the cuts */
    double *below, *at_most; /* per level or cut: the placed rows before it, and up to it */
    double least, largest;   /* of a quantity's cells */
} census;

/* A column that has neither levels nor quantities gets only its rows counted. */
census census_take(job *work, const dataset *rows, size_t column, census_plan plan);

/* The largest difference between two censuses of one plan, in the share of gaps, of one level, or
 * of the rows up to a level or a cut. */
double census_distance(const census *a, const census *b);

/* 0 if there is no whole. */
static inline double share_among(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

#endif
