/* Fits every member to one workset, and weighs them on the rows that each has not seen. */
#ifndef BASIS_ENSEMBLE_WEIGHING_H
#define BASIS_ENSEMBLE_WEIGHING_H

#include "ensemble/entrant.h"
#include "solvers/stacking.h"

/* Its members' scores are in the workset's units, and add to its base. */
typedef struct weighed {
    size_t count;
    entrant entrants[MAX_STACKED]; /* the effects come first; any may have been freed */
    dense held_out;                /* scratch: the validated rows' scores */
    entrant first_kernel; /* that was tried, with only a reference to its map; release that */
    size_t landmarks;     /* of that kernel and its patches */
    double optimism;      /* of the trends, beside that of each member */
} weighed;

/* Takes over `effects`, from fit_effects. Free the members even after a failure. `earlier` is
 * NULL, or the first kernel of a workset with the same variables. */
weighed weigh_members(job *work, const workset *w, entrant effects, const entrant *earlier);

#endif
