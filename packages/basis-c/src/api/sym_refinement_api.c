/* basis_sym.h: refinement. */
#include "api/call.h"
#include "api/sym_tables.h"
#include "base/json.h"
#include "symbolic/fitting/refinement.h"

basis_status basis_sym_refinement_new(const basis_sym_model *model, const basis_document *params,
                                      size_t index, const basis_data *data, const basis_run *run,
                                      basis_sym_refinement **refinement) {
    job work;
    call_begin(&work, run);
    sym_input input = sym_input_for(&work, model, params, data);
    *refinement =
        job_ok(&work) ? refinement_new(&work, model, input.params, index, &input.data) : NULL;
    sym_input_free(&input);
    return job_end(&work);
}

void basis_sym_refinement_free(basis_sym_refinement *refinement) {
    refinement_free(refinement);
}

static void describe_constant(writer *out, const tunable *constant) {
    json_raw(out, NULL, "{");
    json_real(out, "value", constant->value);
    json_real(out, "low", constant->low);
    json_real(out, "high", constant->high);
    json_boolean(out, "float32", constant->float32);
    json_boolean(out, "priced", constant->priced);
    write_text(out, "}");
}

basis_status basis_sym_refinement_describe(const basis_sym_refinement *refinement, char **json) {
    job work;
    writer out = begin_text(&work);
    write_text(&out, "{");
    json_count(&out, "rows", refinement->problem.rows);
    json_count(&out, "train_rows", refinement->problem.train_rows);
    json_text(&out, "loss", SYM_LOSS_NAMES[sym_size(&refinement->settings, SYM_LOSS)]);
    json_real(&out, "huber_delta", refinement->settings.values[SYM_HUBER_DELTA]);
    json_raw(&out, "before", "{");
    json_real(&out, "loss", refinement->before.train_loss);
    json_real(&out, "valid_loss", refinement->before.valid_loss);
    json_real(&out, "objective", refinement->before.objective);
    write_text(&out, "}");
    json_raw(&out, "constants", "[");
    for (size_t i = 0; i < refinement->count; i++)
        describe_constant(&out, &refinement->constants[i]);
    write_text(&out, "]}");
    return end_text(&out, json);
}

basis_status basis_sym_refinement_array(const basis_sym_refinement *refinement,
                                        basis_sym_array array, const double **values,
                                        size_t *count) {
    job work;
    job_begin(&work, NULL);
    const sym_problem *problem = &refinement->problem;
    const double *const arrays[] = {problem->columns, refinement->weights, problem->targets};
    if ((unsigned)array > BASIS_SYM_TARGETS)
        job_reject(&work, "%d is not an array of a refinement", (int)array);
    *values = job_ok(&work) ? arrays[array] : NULL;
    *count = job_ok(&work) ? problem->rows * (array == BASIS_SYM_INPUTS ? problem->inputs : 1) : 0;
    return job_end(&work);
}

basis_status basis_sym_refinement_commit(const basis_sym_refinement *refinement,
                                         const double *constants, size_t count, double tolerance,
                                         const basis_run *run, double *after,
                                         basis_sym_model **refined) {
    job work;
    measures found = {0};
    *refined = call_begin(&work, run)
                   ? refinement_commit(&work, refinement, constants, count, tolerance, &found)
                   : NULL;
    sym_with_schema(*refined, refinement->model->schema);
    if (job_ok(&work)) {
        after[0] = found.train_loss;
        after[1] = found.valid_loss;
        after[2] = found.objective;
    }
    return job_end(&work);
}
