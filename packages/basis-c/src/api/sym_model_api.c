/* basis_sym.h: parameters, models and payloads. */
#include "api/call.h"
#include "api/sym_describe.h"
#include "base/json.h"
#include "symbolic/files/bundle.h"
#include "symbolic/model/formula_json.h"
#include "symbolic/model/outputs.h"

basis_status basis_sym_select(basis_kind kind, const basis_document *params, char **json) {
    job work;
    writer out = begin_text(&work);
    sym_selection selected = {STRATEGY_TREE, BACKEND_C};
    sym_select(&work, kind, document_root(&work, params, BASIS_OBJECT, "params"), &selected);
    write_text(&out, "{");
    json_selection(&out, selected);
    write_text(&out, "}");
    return end_text(&out, json);
}

basis_status basis_sym_check(basis_kind kind, const basis_document *params) {
    job work;
    job_begin(&work, NULL);
    sym_settings set;
    sym_settings_read(&work, kind, document_root(&work, params, BASIS_OBJECT, "params"), &set);
    return job_end(&work);
}

basis_status basis_sym_kind_describe(basis_kind kind, char **json) {
    job work;
    writer out = begin_text(&work);
    sym_describe_kind(&out, kind);
    return end_text(&out, json);
}

void basis_sym_model_free(basis_sym_model *model) {
    sym_model_free(model);
}

basis_status basis_sym_model_describe(const basis_sym_model *model, char **json) {
    job work;
    writer out = begin_text(&work);
    sym_describe_model(&out, model);
    return end_text(&out, json);
}

basis_status basis_sym_evaluate(const basis_sym_model *model, basis_output output,
                                const basis_matrix *x, const basis_run *run, double *result) {
    job work;
    job_begin(&work, run);
    sym_evaluate(&work, model, output, x, result);
    return job_end(&work);
}

basis_status basis_sym_score(const basis_sym_model *model, const basis_data *data,
                             const basis_run *run, double *score) {
    job work;
    job_begin(&work, run);
    *score = sym_score(&work, model, data);
    return job_end(&work);
}

basis_status basis_sym_formula(const basis_sym_model *model, size_t index, basis_sym_format format,
                               const basis_document *names, char **result) {
    job work;
    writer out = begin_text(&work);
    write_formula(&out, model, index, format, column_names_read(&work, names, model->inputs));
    return end_text(&out, result);
}

basis_status basis_sym_frontier(const basis_sym_model *model, const basis_document *names,
                                char **json) {
    job work;
    writer out = begin_text(&work);
    write_frontier(&out, model, column_names_read(&work, names, model->inputs));
    return end_text(&out, json);
}

basis_status basis_sym_save(const basis_sym_model *model, uint8_t **payload, size_t *size) {
    job work;
    writer out = begin_text(&work);
    write_bytes(&out, model->payload, model->payload_size);
    return end_payload(&out, payload, size);
}

basis_status basis_sym_manifest(const basis_sym_model *model, char **json) {
    job work;
    writer out = begin_text(&work);
    bundle_write_manifest(&out, model);
    return end_text(&out, json);
}

int basis_sym_is_legacy(const basis_document *manifest, const char *media_type) {
    return manifest->depth == 0 && manifest->count > 0 &&
           bundle_is_legacy(manifest->entries, media_type);
}

basis_status basis_sym_load(const basis_document *manifest, const char *media_type,
                            const uint8_t *payload, size_t size, const basis_document *parsed,
                            basis_sym_model **model) {
    job work;
    job_begin(&work, NULL);
    const entry *root = document_root(&work, manifest, BASIS_OBJECT, "the manifest");
    *model = bundle_load(&work, root, media_type, payload, size, parsed);
    return job_end(&work);
}
