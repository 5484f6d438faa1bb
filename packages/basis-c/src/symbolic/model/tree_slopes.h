/* The derivatives of a tree by its nodes, in reverse mode, where no guard acts. */
#ifndef BASIS_SYMBOLIC_MODEL_TREE_SLOPES_H
#define BASIS_SYMBOLIC_MODEL_TREE_SLOPES_H

#include "symbolic/model/tree.h"

/* For one tile, whose values tree_evaluate has left in `workspace`. `slopes` is laid out likewise,
 * and gets the result's derivative by each node, times the row's seed. */
void tree_slopes(const tree_formula *formula, const double *workspace, const double *seeds,
                 size_t rows, double *slopes);

#endif
