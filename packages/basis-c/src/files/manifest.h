/* What a WLRN bundle must say about a payload, as basis_manifest gives it. */
#ifndef BASIS_FILES_MANIFEST_H
#define BASIS_FILES_MANIFEST_H

#include "model/model.h"

typedef enum { FORMAT_PUBLISHED, FORMAT_BAS3, FORMAT_BAS4 } payload_format;

void manifest_write(writer *out, const basis_model *model, payload_format format);
/* No hash covers a manifest, so it is compared with what was read in the payload. */
void manifest_check(job *work, const entry *stated, const basis_model *model,
                    payload_format format);

#endif
