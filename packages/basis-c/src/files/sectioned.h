/* BAS3: tagged sections in a fixed order, some optional. docs/formats.md specifies it. */
#ifndef BASIS_FILES_SECTIONED_H
#define BASIS_FILES_SECTIONED_H

#include "files/header.h"

void sectioned_write(writer *out, const basis_model *model, bool with_state);
/* The reader stands after the magic. */
basis_model *sectioned_read(reader *in);

#endif
