/* A formula's training and held-out loss, with its constants as they are. Without held-out rows
 * the second repeats the first. They use scratch memory. */
#ifndef BASIS_SYMBOLIC_PROBLEM_LOSSES_H
#define BASIS_SYMBOLIC_PROBLEM_LOSSES_H

#include "symbolic/problem/problem.h"

void tree_losses(job *work, const sym_settings *set, const sym_problem *problem,
                 const tree_formula *formula, double losses[2]);
/* The part of the second that comes from rows missed by more than `distance`. */
double tree_outlier_loss(job *work, const sym_settings *set, const sym_problem *problem,
                         const tree_formula *formula, double distance);
void family_losses(job *work, const sym_settings *set, const sym_problem *problem,
                   const family_formula *formula, double losses[2]);

#endif
