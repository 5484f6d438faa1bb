/* The model of a finished tree search, in the published format if that can hold it. */
#ifndef BASIS_SYMBOLIC_FITTING_TREE_MODEL_H
#define BASIS_SYMBOLIC_FITTING_TREE_MODEL_H

#include "symbolic/problem/strategy.h"

basis_sym_model *tree_model_new(job *work, const sym_settings *set, const sym_problem *problem,
                                const search_results *found);

#endif
