/* New constants for one formula of a model: what may move, and whether the result is kept. */
#ifndef BASIS_SYMBOLIC_FITTING_REFINEMENT_H
#define BASIS_SYMBOLIC_FITTING_REFINEMENT_H

#include "symbolic/problem/problem.h"

typedef struct tunable {
    double value, low, high;
    bool float32, priced;
} tunable;

typedef struct measures {
    double train_loss, valid_loss, objective;
} measures;

struct basis_sym_refinement {
    const basis_sym_model *model;
    size_t index, count;
    sym_settings settings;
    sym_problem problem;
    double *weights; /* the problem's, times those of the formula's noise model */
    tunable constants[TREE_MAX_NODES];
    measures before;
};

basis_sym_refinement *refinement_new(job *work, const basis_sym_model *model, const entry *params,
                                     size_t index, const basis_data *data);
void refinement_free(basis_sym_refinement *refinement);
/* NULL if the constants are not kept. */
basis_sym_model *refinement_commit(job *work, const basis_sym_refinement *refinement,
                                   const double *constants, size_t count, double tolerance,
                                   measures *after);

#endif
