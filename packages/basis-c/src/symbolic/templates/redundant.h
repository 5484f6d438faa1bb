/* In k·f(x), a factor of f and the named constant k do one job, and the rows determine neither. The
 * function's constant then gives way: it becomes 0 or ±1 and is left out, and the others make up.
 *
 * A small nudge of that constant, and a fit of the others, shows how they must move. An offset
 * moves them in proportion to itself, and a factor by a power of itself. */
#ifndef BASIS_SYMBOLIC_TEMPLATES_REDUNDANT_H
#define BASIS_SYMBOLIC_TEMPLATES_REDUNDANT_H

#include "symbolic/problem/problem.h"

/* For a fitted formula whose first `named` nodes are the named constants. Uses scratch memory. */
void drop_redundant_constants(job *work, const sym_settings *set, const sym_problem *problem,
                              size_t named, tree_formula *formula);

#endif
