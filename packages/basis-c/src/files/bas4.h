/* BAS4, which holds a whole model. docs/formats.md specifies it. */
#ifndef BASIS_FILES_BAS4_H
#define BASIS_FILES_BAS4_H

#include "base/bytes.h"
#include "model/model.h"

void bas4_write(writer *out, const basis_model *model, bool with_state);
/* The reader stands after the magic. */
basis_model *bas4_read(reader *in);

#endif
