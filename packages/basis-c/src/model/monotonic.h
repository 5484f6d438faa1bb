/* The parameter `monotonic`. The default model obeys it by construction: a constrained column has
 * only a monotone curve, a trend of the same sign, and cuts in grids that are monotone in it. */
#ifndef BASIS_MODEL_MONOTONIC_H
#define BASIS_MODEL_MONOTONIC_H

#include "data/dataset.h"
#include "params/parameters.h"

/* Gives the rows their directions, in scratch memory, or refuses a fit that could not obey them. */
bool monotonic_attach(job *work, const parameters *params, dataset *rows);

#endif
