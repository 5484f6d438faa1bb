#ifndef BASIS_VALIDATION_OPTIMISM_H
#define BASIS_VALIDATION_OPTIMISM_H

#include "validation/sample.h"

/* The factor by which leave-one-out squared errors on the seen rows are too small, given those of
 * every row in the sample and the number of unknowns that were fitted to the seen ones. */
double seen_rows_optimism(const sample *drawn, const double *squares, double fitted_unknowns);

/* The mean squared error to expect on new rows. */
double honest_mean_square(const sample *drawn, const double *squares, double fitted_unknowns);

#endif
