/* The parameter `monotonic`. The default model obeys it by construction: a constrained column has
 * a monotone curve and a trend of the same sign, and is seen only by grids and a network that are
 * monotone in it. */
#ifndef BASIS_MODEL_MONOTONIC_H
#define BASIS_MODEL_MONOTONIC_H

#include "data/dataset.h"
#include "params/parameters.h"

/* Gives the rows their directions, in scratch memory, or refuses a fit that could not obey them. */
bool monotonic_attach(job *work, const parameters *params, dataset *rows);
/* Only sets the directions, for which the schema needs nothing but its names. */
bool monotonic_mark(job *work, const parameters *params, dataset *rows);

#endif
