/* The default model's profile, in BAS4. */
#ifndef BASIS_FILES_PROFILE_H
#define BASIS_FILES_PROFILE_H

#include "model/model.h"
#include "sections/sections.h"

void profile_write(writer *out, const basis_model *model);
/* Leaves what it has made in the model, for the caller to free. */
void profile_read(sections *all, const schema *table, basis_model *model);

#endif
