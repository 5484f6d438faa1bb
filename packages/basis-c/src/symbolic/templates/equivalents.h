/* Several sets of constants can give one curve: a width may have either sign, a phase any number
 * of whole turns, a frequency its aliases, and two like terms may swap. These choose the set that a
 * person would write, so that a constant's meaning does not depend on the seed. */
#ifndef BASIS_SYMBOLIC_TEMPLATES_EQUIVALENTS_H
#define BASIS_SYMBOLIC_TEMPLATES_EQUIVALENTS_H

#include "symbolic/problem/tree_fit.h"

bool tree_has_wave(const tree_formula *formula);
/* Lower where the constants are positive and small. */
double awkwardness(const tree_formula *formula);
/* For a formula at a minimum. A change is kept if the loss stays within `allowed`. Uses scratch
 * memory. */
void choose_usual_form(job *work, const sym_settings *set, const sym_problem *problem,
                       double allowed, tree_formula *formula);

#endif
