/* The search for one unknown function of a template, while the rest stands still.
 *
 * With T(f) the template as a function of that value, each row gets a working target z and a weight
 * w·T′², and a tree search runs on the function's arguments. z solves T(z) = y, which is exact for
 * exact data; or it is the first step towards that, which is Gauss-Newton and unbiased under noise.
 */
#ifndef BASIS_SYMBOLIC_TEMPLATES_UNKNOWNS_H
#define BASIS_SYMBOLIC_TEMPLATES_UNKNOWNS_H

#include "symbolic/problem/problem.h"
#include "symbolic/templates/template.h"

/* Writes up to frontier_size functions, and returns their number. Uses scratch memory. */
size_t search_unknown(job *work, const sym_settings *set, const sym_problem *problem,
                      template_filling *filling, size_t function, bool inverts,
                      tree_formula *found);

#endif
