/* Ridge penalises the coefficients of *whitened* features: raw ones times a matrix A.
 *
 * For Nyström, AᵀKA = I, where K is the kernel among the landmarks. A map either stores A, or
 * derives it on demand as U⁻¹ with UᵀU = K + jitter·I. That A is unique, so files need not carry
 * its m² numbers, and predictions never need it.
 *
 * For RVFL with an automatic scale, A is a diagonal that frees the direct links from their units.
 * It matters only while fitting.
 */
#ifndef BASIS_MAPS_WHITENING_H
#define BASIS_MAPS_WHITENING_H

#include "maps/map.h"

static inline bool map_is_whitened(const feature_map *map) {
    return map->kind->has_landmarks || map->link_gains;
}

static inline bool whitening_is_derived(const feature_map *map) {
    return map->kind->has_landmarks && !map->whitening.at;
}

/* Stores an A whose columns are zero in directions where K's eigenvalue is below 1e-12 of the
 * largest. */
void whitening_store(job *work, feature_map *map);

/* A, stored or in scratch memory. `at` is NULL unless the map is whitened. */
dense whitening_of(job *work, const feature_map *map);

/* True unless a stored A drops directions, or is not triangular. Then a penalty on the whitened
 * coefficients equals uᵀPu on the raw ones u, and whitening_penalty gives P. */
bool whitening_is_invertible(const feature_map *map);
dense whitening_penalty(job *work, const feature_map *map);

/* Coefficients of raw features become those of whitened ones, in place and one output per row.
 * The whitening must be invertible. */
void whitening_unfold(job *work, const feature_map *map, dense coefficients);

#endif
