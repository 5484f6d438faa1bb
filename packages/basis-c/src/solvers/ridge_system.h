/* A summary's ridge equations at one alpha, factored. */
#ifndef BASIS_SOLVERS_RIDGE_SYSTEM_H
#define BASIS_SOLVERS_RIDGE_SYSTEM_H

#include "solvers/readout.h"
#include "solvers/summary.h"

/* Its matrices are scratch memory. */
typedef struct ridge_system {
    const feature_map *map;
    const summary *sums;
    double alpha;
    dense whitening; /* the unknowns multiply raw features times this, if it is there */
    dense reduced;   /* a triangle summary's rows over the unknowns */
    dense factor;    /* [S | S⁻ᵀb] for the equations SᵀS·c = b */
    /* The relative error that rounding a float64 Gram matrix may cause in c. Infinite if the
     * factor does not exist. */
    double roundoff;
} ridge_system;

/* A Gram summary needs an invertible whitening, if the map has one. */
ridge_system ridge_system_new(job *work, const feature_map *map, const summary *sums);
/* May be repeated with another alpha. */
void ridge_system_factor(job *work, ridge_system *system, double alpha);
/* A cheap bound on what `roundoff` would be for a Gram summary. */
double ridge_roundoff_bound(const feature_map *map, const summary *sums, double alpha);

/* Outputs × width, in scratch memory. */
dense ridge_system_slopes(job *work, const ridge_system *system);
/* Each row g becomes (SᵀS)⁻¹g. */
void ridge_system_solve(const ridge_system *system, dense rows);
void ridge_system_assign(job *work, const ridge_system *system, dense slopes, readout *layer);

/* For rows that are in the summary, writes rows × outputs of what the fit would predict for each
 * had it been left out, minus its target. */
void ridge_left_out_errors(job *work, const ridge_system *system, const dataset *rows,
                           double *errors);

#endif
