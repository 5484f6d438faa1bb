/* One pass over the rows that evaluates a loss and its gradient, for scores that are linear in the
 * centred raw features. */
#ifndef BASIS_SOLVERS_PASS_H
#define BASIS_SOLVERS_PASS_H

#include "solvers/readout.h"

/* Replaces the scores of some rows by the loss's derivatives with respect to them, and returns
 * their loss. It runs on any thread. */
typedef double (*loss_function)(job *worker, const void *context, size_t first, dense scores);

typedef struct pass {
    const feature_map *map;
    const dataset *rows;
    const double *centre;
    dense cache; /* the centred features, if they are kept; otherwise each pass recomputes them */
    loss_function loss;
    const void *context;
} pass;

/* Keeps the features in scratch memory, if they fit the budget for that. */
void pass_cache_features(job *work, pass *over);

/* Slopes have rows of map_step(). Writes the gradient with respect to them, and the sums of the
 * derivatives, which are the gradient with respect to intercepts. Returns the loss. */
double pass_run(job *work, const pass *over, dense slopes, dense gradient, double *sums);

#endif
