#include "model/intervals.h"

void intervals_check(job *work, const basis_model *model) {
    if (model->resolved.kind != BASIS_REGRESSOR ||
        !error_quantiles_are_valid(model->error_quantiles, model->outputs))
        job_reject(work, "the file's intervals are damaged, or belong to another model");
}
