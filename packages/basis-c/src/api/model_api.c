/* basis.h: models, streams and payloads. */
#include "api/call.h"
#include "api/describe.h"
#include "files/manifest.h"
#include "files/payload.h"
#include "model/evaluate.h"
#include "model/fit.h"
#include "model/statistics.h"
#include "model/stream.h"

/* Hands over a new model, unless the monitor cancels as the last stage ends. */
static basis_status call_end_with(job *work, basis_model *model, basis_model **result) {
    job_stage(work, NULL, 0);
    *result = model_if_ok(work, model);
    return job_end(work);
}

basis_status basis_fit(const basis_params *params, const basis_data *data, const basis_run *run,
                       basis_model **model) {
    job work;
    basis_model *fitted = call_begin(&work, run) ? model_fit(&work, params, data) : NULL;
    return call_end_with(&work, fitted, model);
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

basis_status basis_evaluate(const basis_model *model, basis_output output, const basis_matrix *x,
                            const basis_run *run, double *result) {
    job work;
    job_begin(&work, run);
    model_evaluate(&work, model, output, x, result);
    return job_end(&work);
}

basis_status basis_predict_interval(const basis_model *model, const basis_matrix *x,
                                    double coverage, const basis_run *run, double *lower,
                                    double *upper) {
    job work;
    job_begin(&work, run);
    model_predict_interval(&work, model, x, coverage, lower, upper);
    return job_end(&work);
}

basis_status basis_feature_importances(const basis_model *model, const basis_matrix *x,
                                       const basis_run *run, double *result) {
    job work;
    job_begin(&work, run);
    model_feature_importances(&work, model, x, result);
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

basis_status basis_stream_start(const basis_params *params, const basis_data *first_rows,
                                const basis_matrix *classes, double total_rows,
                                basis_stream_mode mode, const basis_run *run,
                                basis_model **stream) {
    job work;
    basis_model *started = call_begin(&work, run)
                               ? stream_start(&work, params, first_rows, classes, total_rows, mode)
                               : NULL;
    return call_end_with(&work, started, stream);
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
    manifest_write(&out, model, with_state);
    return end_text(&out, json);
}

basis_status basis_load(const uint8_t *payload, size_t size, const char *intervals,
                        basis_model **model) {
    job work;
    basis_model *loaded =
        call_begin(&work, NULL) ? payload_read(&work, payload, size, intervals) : NULL;
    return call_end_with(&work, loaded, model);
}
