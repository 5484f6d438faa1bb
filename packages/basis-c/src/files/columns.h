/* The sections of a schema: COLS, NAME and TEXT. */
#ifndef BASIS_FILES_COLUMNS_H
#define BASIS_FILES_COLUMNS_H

#include "data/schema.h"
#include "sections/sections.h"

void columns_write(writer *out, const schema *table);
/* NULL after a failure. */
schema *columns_read(sections *all);

#endif
