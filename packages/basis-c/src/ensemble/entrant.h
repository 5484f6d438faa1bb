/* A member that has been fitted to a workset, before stacking decides its weight in the sum. */
#ifndef BASIS_ENSEMBLE_ENTRANT_H
#define BASIS_ENSEMBLE_ENTRANT_H

#include "ensemble/workset.h"
#include "members/sum.h"

typedef struct entrant {
    member part;
    member_sum patches;  /* of a kernel, which they add to */
    dense held_out;      /* scratch: the member's scores for rows that it has not seen */
    bool on_effects;     /* they are added to the effects' scores, and not to the trends' */
    double optimism;     /* as in stacking.h */
    double alpha;        /* of a kernel */
    double weight;       /* once it has one */
    size_t *coordinates; /* scratch: those of its embedding that a kernel uses */
    /* Of the effects. In scratch memory, their standard errors, as terms with one output; and the
     * factor that has made them logits. */
    effect_sum errors;
    double temperature;
} entrant;

static inline dense scores_scratch(job *work, size_t rows, size_t outputs) {
    return dense_of(scratch_doubles(work, rows, outputs), rows, outputs);
}

#endif
