#ifndef BASIS_SOLVERS_LOGISTIC_H
#define BASIS_SOLVERS_LOGISTIC_H

#include "solvers/readout.h"

typedef struct convergence {
    size_t iterations;
    bool converged;
} convergence;

/* Uses the settings alpha, tol and max_iter. The readout is finite even without convergence. */
convergence logistic_fit(job *work, const feature_map *map, const dataset *rows,
                         const settings *set, readout *layer);

#endif
