/* Random blends of neighbouring rows, which files hold in place of the rows. */
#ifndef BASIS_MAPS_BLENDS_H
#define BASIS_MAPS_BLENDS_H

#include "base/random.h"
#include "maps/map.h"

/* A blend is linear in its rows, so whoever knew the shares could solve a file's blends for them.
 * The seed is in the file. Shares are therefore drawn from this number too, which takes the rows to
 * compute. It does not depend on the columns' units or order, or on the levels' names. */
uint64_t blend_secret(const dataset *rows);

/* A row's share before the shares are normalised. None is so small that another row dominates. */
static inline double blend_share(random_stream *stream) {
    const double least = 0.2;
    return least + (1 - least) * random_uniform(stream);
}

/* Rows among which to look for neighbours. */
typedef struct candidates {
    dense rows;
    const size_t *index; /* those of `rows` that count, or NULL for the first ones */
    size_t count;
    double copy_distance; /* rows this near are copies of each other, and would hide nothing */
    double (*distance)(const void *context, const double *a, const double *b);
    const void *context;
} candidates;

/* After taken[0], from which `distances` are measured, lists the nearest candidates that are copies
 * neither of it nor of each other. Returns how many `taken` then has, and spoils `distances`. */
size_t take_neighbours(const candidates *among, double *distances, const double **taken,
                       size_t most);

/* Moves each landmark to a random blend of itself and the nearest distinct rows. */
void blend_landmarks(job *work, feature_map *map, const dataset *rows, random_stream *stream);

#endif
