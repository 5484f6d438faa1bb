/* The start and end of every call that computes. */
#ifndef BASIS_API_CALL_H
#define BASIS_API_CALL_H

#include "model/model.h"

static inline bool call_begin(job *work, const basis_run *run) {
    job_begin(work, run);
    return kernels_name() ||
           job_reject(work, "BASIS_ISA must be one that this machine has: %s", kernels_supported());
}

/* Hands over a new model, unless the monitor cancels as the last stage ends. */
static inline basis_status call_end_with(job *work, basis_model *model, basis_model **result) {
    job_stage(work, NULL, 0);
    *result = model_if_ok(work, model);
    return job_end(work);
}

#endif
