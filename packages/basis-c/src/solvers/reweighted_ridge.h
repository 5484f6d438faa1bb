/* Ridge under any loss of a regressor but the squared error. */
#ifndef BASIS_SOLVERS_REWEIGHTED_RIDGE_H
#define BASIS_SOLVERS_REWEIGHTED_RIDGE_H

#include "losses/loss.h"
#include "solvers/ridge_system.h"

/* The squared-error problem of one Newton step, in scratch memory. It must stay where it is. */
typedef struct newton_step {
    basis_matrix targets;
    dataset rows;
} newton_step;

/* The step from means halfway between each y and the mean of all, on which settings can be tuned.
 * Its rows have all the outputs. */
void reweighted_start(job *work, const dataset *rows, const loss_kind *loss, newton_step *step);

/* Some of the caller's rows, with a step's targets and weights. */
dataset reweighted_view(job *work, const newton_step *step, const dataset *some);

/* Fits one output's row of the readout. The last step stays, with its system and its summary, for
 * leave-one-out errors. The caller frees the summary. */
ridge_system reweighted_fit(job *work, const feature_map *map, const dataset *rows, size_t output,
                            const settings *set, newton_step *step, summary *sums, readout *layer);

#endif
