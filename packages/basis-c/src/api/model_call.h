/* How calls that make a model end. */
#ifndef BASIS_API_MODEL_CALL_H
#define BASIS_API_MODEL_CALL_H

#include "api/call.h"
#include "files/published/extras.h"

/* Hands over a new model, unless the monitor cancels as the last stage ends. */
static inline basis_status call_end_with(job *work, basis_model *model, basis_model **result) {
    job_stage(work, NULL, 0);
    *result = model_if_ok(work, model);
    return job_end(work);
}

static inline basis_status call_end_fitting(job *work, parameters *given, basis_model *model,
                                            basis_model **result) {
    parameters_free(given);
    if (model)
        extras_settle(work, model);
    return call_end_with(work, model, result);
}

#endif
