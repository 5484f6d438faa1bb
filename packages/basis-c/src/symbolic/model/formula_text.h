/* Formulas as a person would write them. */
#ifndef BASIS_SYMBOLIC_MODEL_FORMULA_TEXT_H
#define BASIS_SYMBOLIC_MODEL_FORMULA_TEXT_H

#include "symbolic/model/names.h"

void write_tree_text(writer *out, const tree_formula *formula, column_names columns);
void write_family_text(writer *out, const family_formula *formula, column_names columns);

#endif
