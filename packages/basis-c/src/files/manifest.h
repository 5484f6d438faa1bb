/* What a WLRN bundle must say about a payload, as basis_manifest gives it. */
#ifndef BASIS_FILES_MANIFEST_H
#define BASIS_FILES_MANIFEST_H

#include "base/bytes.h"
#include "model/model.h"

void manifest_write(writer *out, const basis_model *model, bool with_state);

#endif
