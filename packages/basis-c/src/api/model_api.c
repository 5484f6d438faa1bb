/* basis.h: models, streams and payloads. */
#include "api/describe.h"
#include "api/model_call.h"
#include "api/notes.h"
#include "api/report.h"
#include "api/words.h"
#include "data/names.h"
#include "data/table.h"
#include "files/payload.h"
#include "files/published/extras.h"
#include "model/decisions.h"
#include "model/evaluate.h"
#include "model/explain.h"
#include "model/fit.h"
#include "model/importances.h"
#include "model/quantiles.h"
#include "model/score.h"
#include "model/stream.h"

basis_status basis_fit(basis_kind kind, const basis_document *params, const basis_data *data,
                       const basis_run *run, basis_model **model) {
    job work;
    call_begin(&work, run);
    parameters given = call_parameters(&work, kind, params);
    return call_end_fitting(&work, &given,
                            job_ok(&work) ? model_fit(&work, &given, data, NULL) : NULL, model);
}

void basis_model_free(basis_model *model) {
    model_free(model);
}

basis_status basis_model_describe(const basis_model *model, char **json) {
    job work;
    writer out = begin_text(&work);
    describe_model(&out, model);
    return end_text(&out, json);
}

basis_status basis_report(const basis_model *model, char **json) {
    job work;
    writer out = begin_text(&work);
    if (model->resolved.kind == BASIS_TRANSFORMER || model->adapting.awaits_fit)
        job_reject(&work, "only a fitted regressor or classifier has a report");
    else
        describe_report(&out, model);
    return end_text(&out, json);
}

basis_status basis_check(const basis_model *model, const basis_matrix *x, const basis_run *run,
                         char **json) {
    job work;
    job_begin(&work, run);
    writer out = {.work = &work};
    changes found = model_check(&work, model, x);
    if (job_ok(&work))
        describe_changes(&out, model->schema, found);
    return end_text(&out, json);
}

basis_status basis_evaluate(const basis_model *model, basis_output output, const basis_matrix *x,
                            const basis_run *run, double *result) {
    job work;
    job_begin(&work, run);
    model_evaluate(&work, model, output, x, result);
    return job_end(&work);
}

basis_status basis_predict_interval(const basis_model *model, const basis_matrix *x,
                                    const double *coverages, size_t count, const basis_run *run,
                                    double *result) {
    job work;
    job_begin(&work, run);
    model_predict_interval(&work, model, x, coverages, count, result);
    return job_end(&work);
}

basis_status basis_predict_quantiles(const basis_model *model, const basis_matrix *x,
                                     const double *levels, size_t count, const basis_run *run,
                                     double *result) {
    job work;
    job_begin(&work, run);
    model_predict_quantiles(&work, model, x, levels, count, result);
    return job_end(&work);
}

basis_status basis_predict_set(const basis_model *model, const basis_matrix *x, double coverage,
                               const basis_run *run, uint8_t *result) {
    job work;
    job_begin(&work, run);
    model_predict_set(&work, model, x, coverage, result);
    return job_end(&work);
}

basis_status basis_explain(const basis_model *model, const basis_matrix *x, const basis_run *run,
                           double *values, double *base_values) {
    job work;
    job_begin(&work, run);
    model_explain(&work, model, x, values, base_values);
    return job_end(&work);
}

basis_status basis_explain_words(const basis_model *model, const basis_matrix *x,
                                 const basis_run *run, char **json) {
    job work;
    job_begin(&work, run);
    writer out = {.work = &work};
    describe_word_shares(&out, model, x);
    return end_text(&out, json);
}

basis_status basis_effect(const basis_model *model, const basis_document *column,
                          const basis_matrix *x, const basis_run *run, char **json) {
    job work;
    job_begin(&work, run);
    writer out = {.work = &work};
    const entry *list = document_root(&work, column, BASIS_LIST, "the column");
    size_t count = list ? list->children : 0, places[2] = {0};
    if (count < 1 || count > 2)
        job_reject(&work, "effect takes one column or two; got %zu", count);
    /* Whatever holds other entries is refused as no column, so they lie side by side. */
    for (size_t k = 0; k < count && job_ok(&work); k++)
        places[k] = schema_find_column(&work, model->schema, list + 1 + k, "effect");
    if (count == 2 && job_ok(&work) && places[0] == places[1])
        job_reject(&work, "effect has column %s twice",
                   phrase_of_column(model->schema, places[0]).text);
    if (count == 1 && x && job_ok(&work) && model->schema->column[places[0]].words) {
        describe_strong_words(&out, model, places[0], x);
        return end_text(&out, json);
    }
    effect_grid found =
        job_ok(&work) ? model_effect(&work, model, places, count, x) : (effect_grid){0};
    if (job_ok(&work))
        describe_effect(&out, model->schema, &found);
    return end_text(&out, json);
}

basis_status basis_feature_importances(const basis_model *model, const basis_matrix *x,
                                       const basis_run *run, double *result) {
    job work;
    job_begin(&work, run);
    model_feature_importances(&work, model, x, result);
    return job_end(&work);
}

basis_status basis_read_cells(const basis_model *model, const basis_matrix *x, double *cells) {
    job work;
    job_begin(&work, NULL);
    table_read_quantities(&work, model->schema, x, cells);
    return job_end(&work);
}

basis_status basis_score(const basis_model *model, const basis_data *data, const basis_run *run,
                         double *score) {
    job work;
    job_begin(&work, run);
    *score = model_score(&work, model, data);
    return job_end(&work);
}

basis_status basis_coefficients(const basis_model *model, const basis_run *run, double *result) {
    job work;
    job_begin(&work, run);
    model_coefficients(&work, model, result);
    return job_end(&work);
}

basis_status basis_stream_start(basis_kind kind, const basis_document *params,
                                const basis_data *sample, const basis_matrix *classes,
                                double total_rows, basis_stream_mode mode, const basis_run *run,
                                basis_model **stream) {
    job work;
    call_begin(&work, run);
    parameters given = call_parameters(&work, kind, params);
    basis_model *started =
        job_ok(&work) ? stream_start(&work, &given, sample, classes, total_rows, mode) : NULL;
    return call_end_fitting(&work, &given, started, stream);
}

basis_status basis_stream_add(const basis_model *stream, const basis_data *data,
                              const basis_run *run, basis_model **next) {
    job work;
    job_begin(&work, run);
    return call_end_with(&work, stream_add(&work, stream, data), next);
}

basis_status basis_stream_merge(const basis_model *first, const basis_model *second,
                                const basis_run *run, basis_model **merged) {
    job work;
    job_begin(&work, run);
    return call_end_with(&work, stream_merge(&work, first, second), merged);
}

basis_status basis_stream_solve(const basis_model *stream, const basis_run *run,
                                basis_model **solved) {
    job work;
    job_begin(&work, run);
    return call_end_with(&work, stream_solve(&work, stream), solved);
}

basis_status basis_save(const basis_model *model, int with_state, uint8_t **payload, size_t *size) {
    job work;
    writer out = begin_text(&work);
    payload_write(&out, model, with_state);
    return end_payload(&out, payload, size);
}

basis_status basis_manifest(const basis_model *model, int with_state, char **json) {
    job work;
    writer out = begin_text(&work);
    manifest_write(&out, model, payload_format_of(model, with_state));
    return end_text(&out, json);
}

basis_status basis_load(const basis_document *manifest, const uint8_t *payload, size_t size,
                        basis_model **model) {
    job work;
    call_begin(&work, NULL);
    const entry *root =
        manifest ? document_root(&work, manifest, BASIS_OBJECT, "the manifest") : NULL;
    return call_end_with(&work, job_ok(&work) ? payload_read(&work, root, payload, size) : NULL,
                         model);
}
