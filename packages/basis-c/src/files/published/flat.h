/* BAS1, BAS2 and BAM1: a fixed header followed by arrays. wlearn-basis 0.1.0 reads these. */
#ifndef BASIS_FILES_PUBLISHED_FLAT_H
#define BASIS_FILES_PUBLISHED_FLAT_H

#include "files/published/header.h"

/* Whether these formats can hold the model, apart from any stream state. */
bool flat_holds(const basis_model *model);
void flat_write(writer *out, const basis_model *model);
/* The reader stands after the magic. */
basis_model *flat_read(reader *in, const char magic[4]);

#endif
