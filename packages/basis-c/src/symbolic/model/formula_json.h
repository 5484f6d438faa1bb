/* A model's formulas and frontier, as the API gives them. */
#ifndef BASIS_SYMBOLIC_MODEL_FORMULA_JSON_H
#define BASIS_SYMBOLIC_MODEL_FORMULA_JSON_H

#include "symbolic/model/formula_text.h"

bool check_formula_index(job *work, const basis_sym_model *model, size_t index);
/* Refuses a frontier whose text would spend too much on names. */
void count_frontier_names(job *work, const basis_sym_model *model, column_names columns);

void write_formula(writer *out, const basis_sym_model *model, size_t index, basis_sym_format format,
                   column_names columns);
void write_frontier(writer *out, const basis_sym_model *model, column_names columns);

#endif
