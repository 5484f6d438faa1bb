/* Family JSON, as wlearn-sym wrote it before SYM2, and what its manifests say. */
#ifndef BASIS_SYMBOLIC_FILES_LEGACY_H
#define BASIS_SYMBOLIC_FILES_LEGACY_H

#include "base/bytes.h"
#include "symbolic/model/sym_model.h"

extern const char LEGACY_MEDIA[];
/* What such a file selects unless its parameters say otherwise. */
extern const sym_selection LEGACY_SELECTION;

/* Some of these files state another media type or none, and are known by their metadata. */
bool legacy_is_stated(const entry *manifest, const char *media_type);
bool legacy_read(job *work, basis_sym_model *model, const entry *parsed);
void legacy_write_metadata(writer *out);

#endif
