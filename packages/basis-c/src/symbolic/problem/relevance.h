/* Whether a column says anything about some values, in any form. */
#ifndef BASIS_SYMBOLIC_PROBLEM_RELEVANCE_H
#define BASIS_SYMBOLIC_PROBLEM_RELEVANCE_H

#include "base/job.h"

/* Replaces the values by their ranks, from −½ to ½. Uses scratch memory. */
void centre_ranks(job *work, double *values, size_t count);
/* How much the ranks, and their distance from the middle, vary between bins of a standardised
 * column. The second sees a column that acts only through a product. By chance alone, 12 times the
 * result is χ² with at most 14 degrees of freedom. */
double relevance(const double *standard, const double *ranks, size_t count);

#endif
