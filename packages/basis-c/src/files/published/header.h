/* The scalar facts about a model that payloads hold, in whichever order a format lists them. */
#ifndef BASIS_FILES_PUBLISHED_HEADER_H
#define BASIS_FILES_PUBLISHED_HEADER_H

#include "base/bytes.h"
#include "model/model.h"

/* A field is one of these, or a param_id. */
enum {
    FIELD_INPUTS = PARAM_COUNT,
    FIELD_UNITS,
    FIELD_OUTPUTS,
    FIELD_ITERATIONS,
    FIELD_CONVERGED,
    FIELD_RESERVED,
    FIELD_END
};

typedef struct header {
    double fields[FIELD_END];
} header;

header header_of(const basis_model *model);
/* What holds for the fields that a format leaves out. */
header header_default(void);

/* A layout lists fields up to FIELD_END. Real parameters take an f64, and the others a u32. */
void header_write(writer *out, const header *head, const int *layout);
void header_read(reader *in, header *head, const int *layout);

/* Validates the fields, and makes a model that has no map yet. */
basis_model *header_model(job *work, const header *head, bool transformer);

#endif
