/* Nyström's whitening: a matrix A with AᵀKA = I, where K is the kernel among the landmarks.
 *
 * A map either stores A, or derives it on demand as U⁻¹ with UᵀU = K + DERIVED_JITTER·I. That A is
 * unique, so files need not carry its m² numbers, and predictions never need it.
 */
#ifndef BASIS_MAPS_WHITENING_H
#define BASIS_MAPS_WHITENING_H

#include "maps/map.h"

#define DERIVED_JITTER 1e-7

/* Stores an A whose columns are zero in directions where K's eigenvalue is below 1e-12 of the
 * largest. */
void whitening_store(job *work, feature_map *map);

/* A, stored or in scratch memory. `at` is NULL for the other methods. */
dense whitening_of(job *work, const feature_map *map);

/* True unless a stored A drops directions, or is not triangular. Then a penalty on the whitened
 * coefficients equals uᵀPu on the raw ones u, and whitening_penalty gives P: K and any jitter. */
bool whitening_is_invertible(const feature_map *map);
dense whitening_penalty(job *work, const feature_map *map);

/* Coefficients of raw features become those of whitened ones, in place and one output per row.
 * The whitening must be invertible. */
void whitening_unfold(job *work, const feature_map *map, dense coefficients);

#endif
