/* The sections of one map and its readout, from HEAD to COEF. */
#ifndef BASIS_FILES_SINGLE_MAP_H
#define BASIS_FILES_SINGLE_MAP_H

#include "files/published/header.h"
#include "sections/sections.h"

void single_map_write(writer *out, const basis_model *model);
/* A model with settings, a map and any readout, but no schema or classes; NULL after a failure. */
basis_model *single_map_read(sections *all);

/* The two halves of that, between which BAS3 has its labels. */
basis_model *single_map_read_map(sections *all);
void single_map_read_readout(sections *all, basis_model *model);

#endif
