/* The caller's X as the complete numbers that formulas read. A column that none reads may hold
 * anything, and becomes 0. A column of levels becomes their positions. The results are in scratch
 * memory, and NULL after a failure. */
#ifndef BASIS_SYMBOLIC_MODEL_INPUTS_H
#define BASIS_SYMBOLIC_MODEL_INPUTS_H

#include "data/schema.h"
#include "symbolic/model/sym_model.h"

/* For a fitted model, whose columns are found by name if it and X have names. */
const basis_matrix *model_inputs(job *work, const basis_sym_model *model, const basis_matrix *x);
/* For a template that is about to be fitted, which reads the marked columns as numbers. Its
 * constants learn their levels here, from the rows of positive weight. */
const basis_matrix *template_inputs(job *work, const schema *table, const basis_data *data,
                                    const bool *is_read, constant_names *constants);

#endif
