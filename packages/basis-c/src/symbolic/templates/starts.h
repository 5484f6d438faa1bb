/* Random starts for a tree's constants, in any units.
 *
 * In a sensible formula the terms of a sum are alike in size, the argument of a function is near 1,
 * and the result is the size of the target. A node's log size is linear in the log sizes of the
 * constants, so those wishes are linear equations. Kaczmarz's method solves them, and noise is
 * added.
 */
#ifndef BASIS_SYMBOLIC_TEMPLATES_STARTS_H
#define BASIS_SYMBOLIC_TEMPLATES_STARTS_H

#include "base/random.h"
#include "symbolic/problem/problem.h"

/* Sets the fitted constants. Uses scratch memory. */
void draw_constants(job *work, const sym_problem *problem, tree_formula *formula,
                    random_stream *stream);

#endif
