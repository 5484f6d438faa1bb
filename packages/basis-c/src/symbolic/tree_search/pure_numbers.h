/* In consistent units, most of a law's factors are exactly 1: it has a + b, and not a + 0.97·b.
 * Without units that cannot be assumed, since another unit of b would change it. */
#ifndef BASIS_TREE_SEARCH_PURE_NUMBERS_H
#define BASIS_TREE_SEARCH_PURE_NUMBERS_H

#include "symbolic/problem/problem.h"

/* For a consistent formula: fixes at ±1 each constant without a unit that the rows cannot tell from
 * that, and refits the others. Uses scratch memory. */
void round_pure_numbers(job *work, const sym_settings *set, const sym_problem *problem,
                        tree_formula *formula);

#endif
