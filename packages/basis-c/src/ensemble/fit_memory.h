#ifndef BASIS_ENSEMBLE_FIT_MEMORY_H
#define BASIS_ENSEMBLE_FIT_MEMORY_H

#include "ensemble/workset.h"
#include "members/sum.h"

/* For a workset whose groups are clusters. The other members were chosen to suit new clusters; this
 * one remembers what they miss in each known cluster, and is zero away from those. `sum` is as for
 * fit_doubts. The result has no kind if there is nothing to remember. */
member fit_memory(job *work, const workset *w, const member_sum *sum);

#endif
