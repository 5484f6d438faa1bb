#ifndef BASIS_ENSEMBLE_FIT_KERNEL_H
#define BASIS_ENSEMBLE_FIT_KERNEL_H

#include "ensemble/embedding.h"
#include "ensemble/entrant.h"

/* Interactions: ridge on a Nyström map with a learnt metric. `effects` is every row's held-out
 * score under the effects. The kernel is fitted to what they leave if `on_effects`, and otherwise
 * to the targets. A classifier's scores are least-squares ones, still to be scaled. */
entrant fit_kernel(job *work, const workset *w, const embedding *space, dense effects,
                   bool on_effects);

#endif
