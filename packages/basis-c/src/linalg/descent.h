/* L-BFGS on a budget of evaluations, for small smooth problems whose unknowns are of order 1. */
#ifndef BASIS_LINALG_DESCENT_H
#define BASIS_LINALG_DESCENT_H

#include "base/job.h"

typedef struct descent {
    /* Returns the loss, which may be infinite, and writes its gradient. */
    double (*objective)(job *work, void *context, const double *unknowns, double *gradient);
    void *context;
    size_t size;
    const double *mobilities; /* a diagonal preconditioner, or NULL */
    int evaluations;
    double first_step; /* the most that any unknown moves at first */
    double enough;     /* a predicted gain too small to pursue */
    double resolution; /* 0, or every step ends on multiples of this */
} descent;

/* Leaves the best point found in `unknowns`. */
void descend(job *work, const descent *problem, double *unknowns);

#endif
