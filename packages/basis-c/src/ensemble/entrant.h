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

/* Those of a kernel and its patches, or the units of a network. */
size_t entrant_landmarks(const entrant *each);
/* Multiplies its scores, the held-out ones too. */
void entrant_scale(job *work, entrant *each, double factor);
/* Turns least-squares scores for classes into logits, which add to `offsets`. */
void entrant_calibrate(job *work, const folded_targets *on, dense offsets, entrant *each);

#endif
