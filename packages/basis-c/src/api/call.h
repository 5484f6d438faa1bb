/* How calls start and end. */
#ifndef BASIS_API_CALL_H
#define BASIS_API_CALL_H

#include "base/bytes.h"
#include "kernels/kernels.h"
#include "params/parameters.h"

/* For a call that computes. */
static inline bool call_begin(job *work, const basis_run *run) {
    job_begin(work, run);
    return kernels_name() ||
           job_reject(work, "BASIS_ISA must be one that this machine has: %s", kernels_supported());
}

/* The caller frees them. The run's own count of threads comes before n_jobs. */
static inline parameters call_parameters(job *work, basis_kind kind, const basis_document *params) {
    parameters read = parameters_read(
        work, kind, params ? document_root(work, params, BASIS_OBJECT, "params") : NULL);
    if (work->run.threads == 0 && setting_given(&read.given, PARAM_N_JOBS))
        work->run.threads = (int)read.given.values[PARAM_N_JOBS];
    return read;
}

static inline writer begin_text(job *work) {
    job_begin(work, NULL);
    return (writer){.work = work};
}

static inline basis_status end_text(writer *out, char **text) {
    *text = writer_finish(out);
    return job_end(out->work);
}

static inline basis_status end_payload(writer *out, uint8_t **payload, size_t *size) {
    *payload = writer_finish(out);
    *size = *payload ? out->size : 0;
    return job_end(out->work);
}

#endif
