/* The constants of a filled template, from no start at all or from a good one. Both use scratch
 * memory, and return false if the formula is undefined on a row. */
#ifndef BASIS_SYMBOLIC_TEMPLATES_CONSTANTS_H
#define BASIS_SYMBOLIC_TEMPLATES_CONSTANTS_H

#include "base/random.h"
#include "symbolic/problem/tree_fit.h"

bool search_constants(job *work, const sym_settings *set, const sym_problem *problem,
                      tree_formula *formula, random_stream *stream);
/* Under the loss "auto", by iteratively reweighted least squares. */
bool settle_constants(job *work, const sym_settings *set, const sym_problem *problem,
                      tree_formula *formula);

#endif
