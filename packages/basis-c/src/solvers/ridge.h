/* Ridge on rows that can be read again, by the cheapest route that is as accurate as QR. */
#ifndef BASIS_SOLVERS_RIDGE_H
#define BASIS_SOLVERS_RIDGE_H

#include "solvers/ridge_system.h"

/* The most roundoff at which a Gram solution stands as it is. */
#define RIDGE_EXACT_ROUNDOFF 1e-10

/* Summarises the rows into a Gram matrix if its roundoff at this alpha stays within `max_roundoff`,
 * and otherwise into a triangle, and factors the system. The caller frees the summary. */
ridge_system ridge_prepare(job *work, const feature_map *map, const dataset *rows, double alpha,
                           double max_roundoff, summary *sums);

/* Fits the readout. The system and the summary stay, for leave-one-out errors. */
ridge_system ridge_fit(job *work, const feature_map *map, const dataset *rows, double alpha,
                       bool float32, summary *sums, readout *layer);

#endif
