/* Dimensional analysis of a tree. A node's unit is linear in the unknown units of the constants.
 * The operands of a sum must agree, a function's argument and an exponent must be pure numbers, and
 * the result must have y's unit. These are linear equations, which elimination solves. A unit that
 * they leave free is 1, and a written number gets another only if no fitted constant can. */
#ifndef BASIS_SYMBOLIC_MODEL_DIMENSIONS_H
#define BASIS_SYMBOLIC_MODEL_DIMENSIONS_H

#include "symbolic/model/units.h"

/* The unit of each constant, by node and in scratch memory. NULL if the formula is inconsistent, or
 * after a failure. */
unit *constant_units(job *work, const table_units *units, const tree_formula *formula);
/* False if the formula is inconsistent. Otherwise marks whether a constant has a dimension. */
bool check_units(job *work, const table_units *units, tree_formula *formula);
/* The same for a formula from a search, which leaves out a factor that is exactly 1. That is put
 * back if it must carry a unit, and any number with a unit is listed among the fitted constants. */
bool give_units(job *work, const table_units *units, size_t max_nodes, tree_formula *formula);

#endif
