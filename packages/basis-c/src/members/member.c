#include "members/member.h"

extern const member_kind EFFECTS_MEMBER, KERNEL_MEMBER, PATCH_MEMBER, TANH_MEMBER, GRID_MEMBER,
    TREE_MEMBER, NETWORK_MEMBER, FORECAST_MEMBER, EXPOSURE_MEMBER;

static const member_kind *const KINDS[] = {&EFFECTS_MEMBER, &KERNEL_MEMBER,   &PATCH_MEMBER,
                                           &TANH_MEMBER,    &GRID_MEMBER,     &TREE_MEMBER,
                                           &NETWORK_MEMBER, &FORECAST_MEMBER, &EXPOSURE_MEMBER};

const char *const ROLE_NAMES[MEMBER_ROLES] = {"effects", "interactions", "thresholds"};

member member_new(job *work, const member_kind *kind, size_t outputs) {
    void *state = memory_new(work, 1, 1, kind->state_size);
    return (member){.kind = state ? kind : NULL, .outputs = outputs, .state = state};
}

void member_free(member *part) {
    if (part->kind)
        part->kind->clear(part->state);
    memory_free(part->state);
    *part = (member){0};
}

void member_write(writer *out, const member *part) {
    size_t start = begin_section(out, part->kind->tag);
    write_u32(out, part->first_output);
    write_u32(out, part->outputs);
    horizon_write(out, &part->valid);
    part->kind->write(out, part);
    end_section(out, start);
}

member member_read(sections *all, const member_context *context, size_t outputs) {
    size_t k = 0;
    while (!open_optional(all, KINDS[k]->tag))
        if (++k == COUNT_OF(KINDS))
            return (member){0};
    reader *in = &all->body;
    size_t first = read_below(in, outputs, "output");
    member part =
        member_new(in->work, KINDS[k], read_below(in, outputs - first + 1, "number of outputs"));
    part.first_output = first;
    part.valid = horizon_read(in, context->table);
    require_valid(in, part.outputs > 0, "member");
    if (job_ok(in->work))
        part.kind->read(in, context, &part);
    return part;
}
