#include "model/model.h"

#include "validation/calibration.h"
#include "validation/conformal.h"

basis_model *model_new_ensemble(job *work, const settings *set, size_t outputs) {
    basis_model *model = memory_new(work, 1, 1, sizeof *model);
    if (model)
        *model = (basis_model){.resolved = *set, .outputs = outputs, .convergence = {1, true}};
    return model;
}

basis_model *model_new(job *work, const settings *set, size_t outputs) {
    basis_model *model = model_new_ensemble(work, set, outputs);
    member part = member_new(work, &KERNEL_MEMBER, outputs);
    if (model)
        sum_append(work, &model->sum, &part);
    return model_if_ok(work, model);
}

basis_model *model_copy_stream(job *work, const basis_model *stream) {
    if (!stream->sums.moments.at)
        job_reject(work, "this model has no streaming state to continue from: it came from fit, or "
                         "was saved without its state; start a new model instead");
    basis_model *copy = model_new(work, &stream->resolved, stream->outputs);
    if (!copy)
        return NULL;
    size_t outputs = stream->outputs;
    copy->given = parameters_copy(work, &stream->given);
    copy->schema = schema_retain(stream->schema);
    sole_member(copy)->map = map_retain(sole_member(stream)->map);
    copy->classes = memory_copy(work, stream->classes, outputs, sizeof(double));
    copy->error_quantiles =
        memory_copy(work, stream->error_quantiles, outputs * QUANTILE_COUNT, sizeof(double));
    copy->sums = summary_copy(work, &stream->sums);
    copy->class_weights = memory_copy(work, stream->class_weights, outputs, sizeof(double));
    copy->calibration =
        memory_copy(work, stream->calibration, CALIBRATION_BIASES + outputs, sizeof(double));
    return model_if_ok(work, copy);
}

void model_use_link(job *work, basis_model *model, link_kind link) {
    model->after.links = memory_new(work, model->outputs, 1, sizeof *model->after.links);
    for (size_t r = 0; r < model->outputs && model->after.links; r++)
        model->after.links[r] = link;
}

void model_check_intervals(job *work, const basis_model *model) {
    if (model->resolved.kind != BASIS_REGRESSOR ||
        !error_quantiles_are_valid(model->error_quantiles, model->outputs))
        job_reject(work, "the file's intervals are damaged, or belong to another model");
}

void model_free(basis_model *model) {
    if (!model)
        return;
    digest_release(model->adapting.kept);
    if (model->adapting.owners && atomic_fetch_sub(model->adapting.owners, 1) > 1) {
        memory_free(model);
        return;
    }
    memory_free(model->adapting.owners);
    parameters_free(&model->given);
    schema_release(model->schema);
    sum_free(&model->sum);
    response_free(&model->after);
    profile_free(&model->training);
    report_free(&model->report);
    memory_free(model->classes);
    memory_free(model->error_quantiles);
    summary_free(&model->sums);
    memory_free(model->class_weights);
    memory_free(model->calibration);
    memory_free(model);
}

basis_model *model_if_ok(job *work, basis_model *model) {
    if (job_ok(work))
        return model;
    model_free(model);
    return NULL;
}
