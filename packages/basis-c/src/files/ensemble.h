/* The sections of the default model: ENSM, then one for each member and each error model. */
#ifndef BASIS_FILES_ENSEMBLE_H
#define BASIS_FILES_ENSEMBLE_H

#include "model/model.h"
#include "sections/sections.h"

void ensemble_write(writer *out, const basis_model *model);
/* The ENSM section is open. The model has no schema, classes or given parameters yet, and of its
 * settings only those that the section holds. NULL after a failure. */
basis_model *ensemble_read(sections *all, const schema *table);

#endif
