/* The sections that let a stream carry on: SUMS, LINK, CLSW and CALI, or else KEPT. */
#ifndef BASIS_FILES_STATE_H
#define BASIS_FILES_STATE_H

#include "model/model.h"
#include "sections/sections.h"

void state_write(writer *out, const basis_model *model);
/* Reads them if they come next. Fails if the model then has neither a readout nor state. */
void state_read(sections *all, basis_model *model);
/* The state of a stream with automatic settings, if it is there. */
void adaptation_read(sections *all, basis_model *model);

#endif
