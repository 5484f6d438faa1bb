/* Prior variances that follow the data, by MacKay's updates of the marginal likelihood. */
#ifndef BASIS_SOLVERS_EVIDENCE_H
#define BASIS_SOLVERS_EVIDENCE_H

#include "solvers/design.h"

typedef struct block_evidence {
    double variance; /* of each coefficient, before seeing the targets */
    double squares;  /* the sum of the fitted coefficients' squares */
    double freedom;  /* how many of them the data has determined */
} block_evidence;

/* Moves each variance towards the one under which the targets are likeliest. */
void evidence_update(const design *d, block_evidence *blocks);
/* How many of the variances the data has determined. */
double evidence_freedom(const design *d, const block_evidence *blocks, size_t outputs);

#endif
