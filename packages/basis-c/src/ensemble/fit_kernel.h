#ifndef BASIS_ENSEMBLE_FIT_KERNEL_H
#define BASIS_ENSEMBLE_FIT_KERNEL_H

#include "ensemble/embedding.h"
#include "ensemble/entrant.h"

/* Every row's held-out scores so far, with the base. */
typedef struct groundwork {
    dense effects, trends;
    const effect_sum *lines; /* whose trends those are; NULL if they are just the base */
} groundwork;

/* Interactions: ridge on a Nyström map with a learnt metric, fitted to what the effects leave if
 * `on_effects`, and otherwise to what the trends do. A classifier's scores are least-squares ones,
 * still to be scaled. With `earlier`, a kernel on the same variables, its map is used again. */
entrant fit_kernel(job *work, const workset *w, const embedding *space, const groundwork *under,
                   bool on_effects, const entrant *earlier);

#endif
