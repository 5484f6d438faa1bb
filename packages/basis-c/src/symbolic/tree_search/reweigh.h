/* Iteratively reweighted least squares, around the whole search: see problem/noise.h. */
#ifndef BASIS_TREE_SEARCH_REWEIGH_H
#define BASIS_TREE_SEARCH_REWEIGH_H

#include "symbolic/tree_search/climb.h"

/* The expression that has been likeliest, under its own noise, and so decides the weights. */
typedef struct noise_source {
    bool early; /* in the first half of the search */
    double criterion;
    /* Marks the last expression tried from each archive, which need not be tried again. */
    double tried[1 + SCOUT_VIEWS];
} noise_source;

static inline noise_source no_noise_source(bool early) {
    return (noise_source){early, .criterion = INFINITY};
}

/* If an archive's best expression is likelier still, and its noise asks for clearly other weights:
 * gives them to the main and the full sample, refits the archive, and returns true. Uses scratch
 * memory. */
bool follow_noise(evaluator *ev, samples *data, shared_state *shared, noise_source *source);
/* Fits the expression on the full sample, and weights that by the expression's noise, in turn.
 * False if the weights were those already. Uses scratch memory. */
bool fit_under_own_noise(evaluator *ev, samples *data, expression *s);

#endif
