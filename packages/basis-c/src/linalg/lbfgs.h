/* Limited-memory BFGS: the search direction from recent steps, over any initial inverse Hessian. */
#ifndef BASIS_LINALG_LBFGS_H
#define BASIS_LINALG_LBFGS_H

#include "linalg/dense.h"

enum { LBFGS_MEMORY = 16 };

typedef struct lbfgs {
    dense steps, changes; /* rings of the changes in position and in gradient */
    double *spare;
    double curvatures[LBFGS_MEMORY];
    size_t recorded;
    /* Multiplies a vector by the initial inverse Hessian, up to scale. NULL means the identity. */
    void (*precondition)(const void *context, double *vector);
    const void *context;
} lbfgs;

/* In scratch memory. */
lbfgs lbfgs_new(job *work, size_t unknowns);
/* Ignores a step along which the curvature is not positive. */
void lbfgs_record(lbfgs *memory, const double *from, const double *to, const double *from_gradient,
                  const double *to_gradient);
void lbfgs_direction(const lbfgs *memory, const double *gradient, double *direction);

#endif
