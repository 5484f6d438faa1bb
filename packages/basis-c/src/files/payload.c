#include "files/payload.h"

#include <string.h>

#include "files/bas3.h"
#include "files/bas4.h"
#include "files/published/extras.h"
#include "files/published/flat.h"

payload_format payload_format_of(const basis_model *model, bool with_state) {
    bool sectioned = model_has_state(model) ? with_state : model->read_as_sectioned;
    return sectioned || !flat_holds(model) ? FORMAT_BAS4 : FORMAT_PUBLISHED;
}

void payload_write(writer *out, const basis_model *model, bool with_state) {
    if (model->adapting.awaits_fit)
        job_reject(out->work, "a stream with automatic settings must be solved before it is saved");
    else if (!with_state && !model_is_solved(model))
        job_reject(out->work, "a stream must be solved before it is saved without its state");
    else if (payload_format_of(model, with_state) == FORMAT_BAS4)
        bas4_write(out, model, with_state && model_has_state(model));
    else
        flat_write(out, model);
}

basis_model *payload_read(job *work, const entry *manifest, const uint8_t *bytes, size_t size) {
    reader in = {work, bytes, size};
    char magic[4];
    read_bytes(&in, magic, sizeof magic);
    payload_format format = !memcmp(magic, "BAS4", 4)   ? FORMAT_BAS4
                            : !memcmp(magic, "BAS3", 4) ? FORMAT_BAS3
                                                        : FORMAT_PUBLISHED;
    basis_model *model = NULL;
    if (format != FORMAT_PUBLISHED)
        model = format == FORMAT_BAS4 ? bas4_read(&in) : bas3_read(&in);
    else if (!memcmp(magic, "BAS1", 4) || !memcmp(magic, "BAS2", 4) || !memcmp(magic, "BAM1", 4))
        model = flat_read(&in, magic);
    else
        job_reject(work, "the payload's magic is not BAS1, BAS2, BAS3, BAS4 or BAM1");
    if (!model)
        return NULL;
    if (in.left)
        job_reject(work, "the payload has %zu unexpected bytes at its end", in.left);
    if (format != FORMAT_BAS4)
        model->schema = schema_new(work, sole_member(model)->map->inputs);
    if (manifest && job_ok(work))
        manifest_check(work, manifest, model, format);
    if (format != FORMAT_BAS4 && job_ok(work))
        extras_read(work, manifest, model);
    return model_if_ok(work, model);
}
