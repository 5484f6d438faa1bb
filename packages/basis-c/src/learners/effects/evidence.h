/* Prior variances that follow the data, by MacKay's updates of the marginal likelihood. */
#ifndef BASIS_LEARNERS_EFFECTS_EVIDENCE_H
#define BASIS_LEARNERS_EFFECTS_EVIDENCE_H

#include "learners/effects/design.h"

typedef struct prior_evidence {
    double variance; /* of each coefficient, before seeing the targets */
    double squares;  /* the sum of the fitted coefficients' squares */
    double freedom;  /* how many of them the data has determined */
} prior_evidence;

/* Moves each variance towards the one under which the targets are likeliest. */
void evidence_update(const design *d, prior_evidence *priors);
/* How many of the variances the data has determined. */
double evidence_freedom(const design *d, const prior_evidence *priors, size_t outputs);

#endif
