/* What a WLRN manifest says about a payload: writing it, and holding a payload to it. */
#ifndef BASIS_SYMBOLIC_FILES_BUNDLE_H
#define BASIS_SYMBOLIC_FILES_BUNDLE_H

#include "base/bytes.h"
#include "symbolic/model/sym_model.h"

bool bundle_is_legacy(const entry *manifest, const char *media_type);
basis_sym_model *bundle_load(job *work, const entry *manifest, const char *media_type,
                             const uint8_t *payload, size_t size, const basis_document *parsed);
/* Leaves the object open. */
void bundle_write_manifest(writer *out, const basis_sym_model *model);

#endif
