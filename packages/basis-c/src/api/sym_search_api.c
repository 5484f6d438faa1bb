/* basis_sym.h: fitting and stepping. */
#include "api/call.h"
#include "api/sym_describe.h"
#include "api/sym_tables.h"

basis_status basis_sym_fit(basis_kind kind, const basis_document *params, const basis_data *data,
                           const basis_run *run, basis_sym_model **model) {
    job work;
    call_begin(&work, run);
    sym_input input = sym_input_new(&work, kind, params, data);
    *model = sym_with_schema(
        job_ok(&work) ? sym_fit(&work, kind, input.params, &input.data, input.schema) : NULL,
        input.schema);
    sym_input_free(&input);
    return job_end(&work);
}

basis_status basis_sym_search_new(basis_kind kind, const basis_document *params,
                                  const basis_data *data, const basis_run *run,
                                  basis_sym_search **search) {
    job work;
    call_begin(&work, run);
    sym_input input = sym_input_new(&work, kind, params, data);
    *search =
        job_ok(&work) ? search_new(&work, kind, input.params, &input.data, input.schema) : NULL;
    if (*search)
        (*search)->schema = schema_retain(input.schema);
    sym_input_free(&input);
    return job_end(&work);
}

void basis_sym_search_free(basis_sym_search *search) {
    if (search)
        schema_release(search->schema);
    search_free(search);
}

basis_status basis_sym_search_propose(basis_sym_search *search, const basis_run *run,
                                      uint32_t *batch) {
    job work;
    job_begin(&work, run);
    *batch = search_propose(&work, search);
    return job_end(&work);
}

basis_status basis_sym_search_describe(const basis_sym_search *search, char **json) {
    job work;
    writer out = begin_text(&work);
    sym_describe_search(&out, search);
    return end_text(&out, json);
}

basis_status basis_sym_search_array(const basis_sym_search *search, basis_sym_array array,
                                    const double **values, size_t *count) {
    job work;
    job_begin(&work, NULL);
    const sym_problem *problem = &search->problem;
    const double *targets = search->pending ? search->strategy->targets(search->state) : NULL;
    const double *const arrays[] = {problem->columns, problem->weights, targets, search->candidates,
                                    search->sizes};
    const size_t counts[] = {problem->inputs * problem->rows, problem->rows, problem->rows,
                             search->candidate_values, search->pending};
    if ((unsigned)array > BASIS_SYM_SIZES)
        job_reject(&work, "%d is not an array of a search", (int)array);
    else if (array >= BASIS_SYM_TARGETS)
        search_require_pending(&work, search);
    *values = job_ok(&work) ? arrays[array] : NULL;
    *count = job_ok(&work) ? counts[array] : 0;
    return job_end(&work);
}

basis_status basis_sym_search_score(basis_sym_search *search, const basis_run *run, double *results,
                                    size_t count) {
    job work;
    job_begin(&work, run);
    search_score(&work, search, results, count);
    return job_end(&work);
}

basis_status basis_sym_search_solve(const basis_sym_search *search, const double *factors,
                                    size_t factor_count, double *results, size_t count) {
    job work;
    job_begin(&work, NULL);
    search_solve(&work, search, factors, factor_count, results, count);
    return job_end(&work);
}

basis_status basis_sym_search_accept(basis_sym_search *search, uint32_t batch,
                                     const double *results, size_t count) {
    job work;
    job_begin(&work, NULL);
    search_accept(&work, search, batch, results, count);
    return job_end(&work);
}

basis_status basis_sym_search_finish(basis_sym_search *search, basis_sym_model **model) {
    job work;
    job_begin(&work, NULL);
    *model = sym_with_schema(search_finish(&work, search), search->schema);
    return job_end(&work);
}
