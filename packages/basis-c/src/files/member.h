/* The sections of one map and its readout, from HEAD to COEF. */
#ifndef BASIS_FILES_MEMBER_H
#define BASIS_FILES_MEMBER_H

#include "files/published/header.h"
#include "files/sections.h"

void member_write(writer *out, const basis_model *model);
/* A model with settings, a map and any readout, but no schema or classes; NULL after a failure. */
basis_model *member_read(sections *all);

/* The two halves of that, between which BAS3 has its labels. */
basis_model *member_read_map(sections *all);
void member_read_readout(sections *all, basis_model *model);

#endif
