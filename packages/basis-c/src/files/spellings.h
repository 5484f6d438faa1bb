/* The sections SPEL and ZONE: how columns spell their texts, and whose clocks their times are on.
 */
#ifndef BASIS_FILES_SPELLINGS_H
#define BASIS_FILES_SPELLINGS_H

#include "data/schema.h"
#include "sections/sections.h"

/* Each is written only if some column needs it. */
void spellings_write(writer *out, const schema *table);
void spellings_read(sections *all, schema *table);

#endif
