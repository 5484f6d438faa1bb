/* basis_sym.h: parameters, models and payloads. */
#include "api/call.h"
#include "api/sym_describe.h"
#include "api/sym_tables.h"
#include "base/json.h"
#include "data/labels.h"
#include "files/published/extras.h"
#include "symbolic/files/bundle.h"
#include "symbolic/fitting/selection.h"
#include "symbolic/model/inputs.h"
#include "symbolic/model/intervals.h"
#include "symbolic/model/outputs.h"
#include "symbolic/model/reports.h"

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
    sym_input input = sym_input_new(&work, kind, params, NULL);
    sym_settings_read(&work, kind, input.params, &set);
    sym_input_free(&input);
    return job_end(&work);
}

basis_status basis_sym_kind_describe(basis_kind kind, char **json) {
    job work;
    writer out = begin_text(&work);
    sym_describe_kind(&out, kind);
    return end_text(&out, json);
}

void basis_sym_model_free(basis_sym_model *model) {
    if (model)
        schema_release(model->schema);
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
    const basis_matrix *numbers = model_inputs(&work, model, x);
    if (numbers)
        sym_evaluate(&work, model, output, numbers, result);
    return job_end(&work);
}

basis_status basis_sym_predict_interval(const basis_sym_model *model, const basis_matrix *x,
                                        const double *coverages, size_t count, const basis_run *run,
                                        double *result) {
    job work;
    job_begin(&work, run);
    const basis_matrix *numbers = model_inputs(&work, model, x);
    if (numbers)
        sym_predict_interval(&work, model, numbers, coverages, count, result);
    return job_end(&work);
}

basis_status basis_sym_score(const basis_sym_model *model, const basis_data *data,
                             const basis_run *run, double *score) {
    job work;
    job_begin(&work, run);
    basis_data coded = *data;
    coded.x = model_inputs(&work, model, data->x);
    if (model->class_count && data->y)
        coded.y = labels_to_score(&work, data->y, &model->schema->labels, model->classes,
                                  model->class_count);
    *score = job_ok(&work) ? sym_score(&work, model, &coded) : 0;
    return job_end(&work);
}

static column_names names_for(job *work, const basis_sym_model *model,
                              const basis_document *given) {
    column_names columns = given ? column_names_read(work, given, model->inputs)
                                 : column_names_of(work, model->schema, model->inputs);
    columns.constants = &model->constant_names;
    return columns;
}

basis_status basis_sym_formula(const basis_sym_model *model, size_t index, basis_sym_format format,
                               const basis_document *names, char **result) {
    job work;
    writer out = begin_text(&work);
    write_formula(&out, model, index, format, names_for(&work, model, names));
    return end_text(&out, result);
}

basis_status basis_sym_frontier(const basis_sym_model *model, const basis_document *names,
                                char **json) {
    job work;
    writer out = begin_text(&work);
    write_frontier(&out, model, names_for(&work, model, names));
    return end_text(&out, json);
}

basis_status basis_sym_frontier_table(const basis_sym_model *model, const basis_document *names,
                                      char **text) {
    job work;
    writer out = begin_text(&work);
    write_frontier_table(&out, model, names_for(&work, model, names));
    return end_text(&out, text);
}

basis_status basis_sym_constants(const basis_sym_model *model, size_t index, char **json) {
    job work;
    writer out = begin_text(&work);
    write_constants(&out, model, index);
    return end_text(&out, json);
}

basis_status basis_sym_constant_units(const basis_sym_model *model, size_t index,
                                      const basis_document *params, char **json) {
    job work;
    writer out = begin_text(&work);
    write_constant_units(&out, model, index, document_root(&work, params, BASIS_OBJECT, "params"));
    return end_text(&out, json);
}

basis_status basis_sym_model_select(const basis_sym_model *model, size_t index,
                                    basis_sym_model **selected) {
    job work;
    job_begin(&work, NULL);
    *selected = sym_with_schema(model_select(&work, model, index), model->schema);
    return job_end(&work);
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
    basis_document *extras = document_new(&work);
    document_open(&work, extras, NULL, BASIS_OBJECT);
    extras_add_names(&work, extras, model->schema);
    bundle_write_manifest(&out, model);
    json_take_members(&out, extras);
    write_text(&out, "}");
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
    basis_sym_model *read = bundle_load(&work, root, media_type, payload, size, parsed);
    schema *table =
        read ? schema_new(&work, extras_name_count(root) == read->inputs ? read->inputs : 0) : NULL;
    if (table)
        extras_read_names(&work, root, read->kind, read->inputs, read->classes, read->class_count,
                          table);
    *model = sym_with_schema(sym_model_if_ok(&work, read), table);
    schema_release(table);
    return job_end(&work);
}
