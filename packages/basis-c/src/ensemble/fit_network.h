/* Smooth interactions with constrained columns, which a kernel cannot have. */
#ifndef BASIS_ENSEMBLE_FIT_NETWORK_H
#define BASIS_ENSEMBLE_FIT_NETWORK_H

#include "ensemble/fit_kernel.h"

/* A monotone network for one output, fitted to what the trends leave. `directions` has one per
 * coordinate. */
entrant fit_network(job *work, const workset *w, const embedding *space, const int *directions,
                    const groundwork *under);

#endif
