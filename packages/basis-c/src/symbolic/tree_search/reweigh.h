/* Iteratively reweighted least squares, around the whole search: see problem/noise.h. */
#ifndef BASIS_TREE_SEARCH_REWEIGH_H
#define BASIS_TREE_SEARCH_REWEIGH_H

#include "symbolic/tree_search/climb.h"

/* The expression that has been likeliest, under its own noise, and so decides the weights. */
typedef struct noise_source {
    double criterion;
    /* Marks the last expression tried from each archive, which need not be tried again. */
    double tried[1 + SCOUT_VIEWS];
} noise_source;

#define NO_NOISE_SOURCE ((noise_source){.criterion = INFINITY})

/* If an archive's best expression is likelier still, and its noise asks for clearly other weights:
 * gives them to the main and the full sample, refits the archive, and returns true. Uses scratch
 * memory. */
bool follow_noise(evaluator *ev, samples *data, shared_state *shared, noise_source *source);

#endif
