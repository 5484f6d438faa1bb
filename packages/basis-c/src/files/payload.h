/* Chooses a model's format, and tells the formats apart when reading. */
#ifndef BASIS_FILES_PAYLOAD_H
#define BASIS_FILES_PAYLOAD_H

#include "files/manifest.h"

payload_format payload_format_of(const basis_model *model, bool with_state);
void payload_write(writer *out, const basis_model *model, bool with_state);
/* `manifest` may be NULL. */
basis_model *payload_read(job *work, const entry *manifest, const uint8_t *bytes, size_t size);

#endif
