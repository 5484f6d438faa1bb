/* Chooses a model's format, and tells the formats apart when reading. */
#ifndef BASIS_FILES_PAYLOAD_H
#define BASIS_FILES_PAYLOAD_H

#include "base/bytes.h"
#include "model/model.h"

/* True if the payload is BAS3. */
bool payload_is_sectioned(const basis_model *model, bool with_state);
void payload_write(writer *out, const basis_model *model, bool with_state);
basis_model *payload_read(job *work, const uint8_t *bytes, size_t size, const char *intervals);

#endif
