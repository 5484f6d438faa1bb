/* A digest as sections: a checkpoint's pseudo-rows, or a survey on its way between workers. */
#ifndef BASIS_FILES_DIGEST_H
#define BASIS_FILES_DIGEST_H

#include "data/digest.h"
#include "sections/sections.h"

/* Without its earlier rows. */
void digest_write(writer *out, const digest *rows);
/* To the end of the bytes. */
digest *digest_load(reader *in);

#endif
