/* What a model tells a reader about its formulas. */
#ifndef BASIS_SYMBOLIC_MODEL_REPORTS_H
#define BASIS_SYMBOLIC_MODEL_REPORTS_H

#include "symbolic/model/formula_json.h"

/* As basis_sym_constants and basis_sym_frontier_table describe them. */
void write_constants(writer *out, const basis_sym_model *model, size_t index);
void write_frontier_table(writer *out, const basis_sym_model *model, column_names columns);
/* As basis_sym_constant_units. */
void write_constant_units(writer *out, const basis_sym_model *model, size_t index,
                          const entry *params);
/* The members converged and warning, of basis_sym_model_describe. */
void json_convergence(writer *out, const basis_sym_model *model);

#endif
