#include "files/payload.h"

#include <string.h>

#include "files/flat.h"
#include "files/sectioned.h"
#include "model/intervals.h"

bool payload_is_sectioned(const basis_model *model, bool with_state) {
    return (model_has_state(model) ? with_state : model->read_as_sectioned) || !flat_holds(model);
}

void payload_write(writer *out, const basis_model *model, bool with_state) {
    if (!with_state && !model_is_solved(model))
        job_reject(out->work, "a stream must be solved before it is saved without its state");
    else if (payload_is_sectioned(model, with_state))
        sectioned_write(out, model, with_state && model_has_state(model));
    else
        flat_write(out, model);
}

basis_model *payload_read(job *work, const uint8_t *bytes, size_t size, const char *intervals) {
    reader in = {work, bytes, size};
    char magic[4];
    read_bytes(&in, magic, sizeof magic);
    basis_model *model = NULL;
    if (!memcmp(magic, "BAS3", 4))
        model = sectioned_read(&in);
    else if (!memcmp(magic, "BAS1", 4) || !memcmp(magic, "BAS2", 4) || !memcmp(magic, "BAM1", 4))
        model = flat_read(&in, magic);
    else
        job_reject(work, "the payload's magic is not BAS1, BAS2, BAS3 or BAM1");
    if (model && in.left)
        job_reject(work, "the payload has %zu unexpected bytes at its end", in.left);
    if (model && intervals)
        intervals_read(work, model, intervals);
    return model_if_ok(work, model);
}
