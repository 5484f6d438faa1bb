/* From an expression in the search's units to a formula in the caller's. */
#ifndef BASIS_TREE_SEARCH_FINISH_H
#define BASIS_TREE_SEARCH_FINISH_H

#include "symbolic/model/tree.h"
#include "symbolic/tree_search/evaluator.h"

/* Fits the constants on the full sample, which changes the expression, and rounds those of an exact
 * law. False if no safe formula of at most `max_nodes` nodes results. */
bool finish_formula(evaluator *ev, expression *s, size_t max_nodes, tree_formula *formula);

#endif
