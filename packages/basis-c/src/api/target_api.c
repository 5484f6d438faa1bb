/* basis.h: what a column asks for as a target. */
#include "api/call.h"
#include "base/json.h"
#include "data/target.h"

static void describe_target(writer *out, const target_reading *target, size_t rows) {
    job *work = out->work;
    write_text(out, "{");
    json_text(out, "task", target->has_classes ? "classification" : "regression");
    json_raw(out, "gaps", "[");
    for (size_t row = 0; row < rows; row++)
        if (target_has_gap(target, row))
            json_count(out, NULL, row);
    write_text(out, "]");
    basis_document *rest = document_new(work);
    document_open(work, rest, NULL, BASIS_OBJECT);
    document_open(work, rest, "labels", target->labels ? BASIS_LIST : BASIS_NULL);
    for (size_t row = 0; row < rows && target->labels && job_ok(work); row++)
        if (!target_has_gap(target, row))
            document_add_scalar(work, rest, target->labels[factor_code(&target->cells, row)]);
    if (target->labels)
        document_close(work, rest);
    json_take_members(out, rest);
    write_text(out, "}");
}

basis_status basis_inspect_target(const basis_matrix *y, char **json) {
    job work;
    writer out = begin_text(&work);
    target_reading target = target_read(&work, y);
    if (job_ok(&work))
        describe_target(&out, &target, y->rows);
    return end_text(&out, json);
}
