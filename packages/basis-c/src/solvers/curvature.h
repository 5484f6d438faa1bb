/* The logistic fit's preconditioner: the Hessian's diagonal blocks, one per class, from a sample.
 *
 * Unknowns and gradients are classes × (width + 1): slopes for the whitened features, then the
 * intercept at `centre`.
 */
#ifndef BASIS_SOLVERS_CURVATURE_H
#define BASIS_SOLVERS_CURVATURE_H

#include "maps/map.h"

typedef struct curvature {
    const feature_map *map;
    const dataset *rows;
    const double *centre;
    double alpha;

    size_t groups;    /* the classes, or 1 if they share a block */
    float *variances; /* rows × groups of p(1 − p), which the loss keeps up to date */
    size_t sample_rows;

    dense factors; /* a triangle per group, stacked */
    dense offsets; /* per group: its mean feature's offset from the centre, then its weight */
} curvature;

/* In scratch memory. */
curvature curvature_new(job *work, const feature_map *map, const dataset *rows,
                        const double *centre, double alpha);
/* The cost of a refresh, in passes over the rows. */
double curvature_cost(const curvature *blocks);
/* `uniform` says that every group has the same variances. */
void curvature_refresh(job *work, curvature *blocks, dense whitening, bool uniform);
/* Multiplies by the inverse, in place, keeping each column's sum over the classes at zero. */
void curvature_solve(const curvature *blocks, dense gradient);

#endif
