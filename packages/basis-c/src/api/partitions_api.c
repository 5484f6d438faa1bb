/* basis.h: surveys and passes. A request for a pass over X and y starts with the schema and the
 * section READ, which says how to read them. One for sums is just the coefficients. */
#include <stdlib.h>

#include "api/model_call.h"
#include "data/digest_view.h"
#include "data/labels.h"
#include "data/repeats.h"
#include "data/table.h"
#include "ensemble/passes.h"
#include "files/columns.h"
#include "files/digest.h"
#include "members/exposure_member.h"
#include "model/partitions.h"
#include "model/training.h"
#include "model/vocabulary.h"

static basis_status call_end_survey(job *work, parameters *given, digest *rows, uint8_t **survey,
                                    size_t *size) {
    writer out = {.work = work};
    if (rows)
        digest_write(&out, rows);
    digest_release(rows);
    parameters_free(given);
    return end_payload(&out, survey, size);
}

basis_status basis_survey(basis_kind kind, const basis_document *params, const basis_data *data,
                          const basis_run *run, uint8_t **survey, size_t *size) {
    job work;
    call_begin(&work, run);
    parameters given = call_parameters(&work, kind, params);
    return call_end_survey(
        &work, &given, job_ok(&work) ? partition_survey(&work, &given, data) : NULL, survey, size);
}

basis_status basis_survey_merge(basis_kind kind, const basis_document *params, const uint8_t *first,
                                size_t first_size, const uint8_t *second, size_t second_size,
                                const basis_run *run, uint8_t **survey, size_t *size) {
    job work;
    call_begin(&work, run);
    parameters given = call_parameters(&work, kind, params);
    digest *one = digest_load(&(reader){&work, first, first_size});
    digest *other = digest_load(&(reader){&work, second, second_size});
    digest *both = job_ok(&work) ? partitions_merge(&work, &given, one, other) : NULL;
    digest_release(one);
    digest_release(other);
    return call_end_survey(&work, &given, both, survey, size);
}

typedef struct workers {
    remote_rows rows; /* first, so that a pointer to it is one to the whole */
    const digest *survey;
    basis_pass_runner runner;
    void *context;
} workers;

/* Frees the request. The answer is the caller's, and lasts until the next pass. */
static reader run_pass(const remote_rows *remote, basis_pass pass, writer *request) {
    const workers *own = (const workers *)remote;
    reader answer = {.work = request->work};
    uint8_t *bytes = writer_finish(request);
    if (bytes && own->runner(own->context, pass, bytes, request->size, &answer.bytes, &answer.left))
        job_fail(request->work, BASIS_CANCELLED, "a pass over the partitions was stopped");
    free(bytes);
    return job_ok(request->work) ? answer : (reader){.work = request->work};
}

/* The survey's cells are already read, so its schema has no spellings. The partitions need them. */
static void write_spelt_columns(writer *out, const digest *survey, const schema *table) {
    writer plain = {.work = out->work};
    columns_write(&plain, table);
    uint8_t *bytes = writer_finish(&plain);
    schema *copy =
        bytes ? columns_read(&(sections){.in = &(reader){out->work, bytes, plain.size}}) : NULL;
    if (copy) {
        digest_lend_spellings(out->work, survey, copy);
        columns_write(out, copy);
    }
    schema_release(copy);
    free(bytes);
}

static writer begin_request(job *work, const remote_rows *remote, const dataset *rows) {
    writer out = {.work = work};
    write_spelt_columns(&out, ((const workers *)remote)->survey, rows->schema);
    size_t start = begin_section(&out, "READ");
    write_u32(&out, rows->outputs);
    write_u32(&out, rows->roles ? rows->roles->exposure : 0);
    const double *lists[] = {rows->classes, rows->class_weights};
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        write_u32(&out, lists[k] != NULL);
        write_doubles(&out, lists[k], lists[k] ? rows->outputs : 0);
    }
    end_section(&out, start);
    return out;
}

static const double *read_list(reader *in, size_t count) {
    double *list = read_below(in, 2, "request") ? scratch_doubles(in->work, count, 1) : NULL;
    if (list)
        read_doubles_into(in, list, count, "request");
    return list;
}

static bool open_partition(sections *request, const schema *table, basis_data data, dataset *rows) {
    reader *in = &request->body;
    job *work = request->in->work;
    if (!open_required(request, "READ"))
        return false;
    size_t outputs = read_below(in, MAX_OUTPUTS + 1, "number of outputs");
    size_t exposure = read_below(in, table->columns + 1, "column");
    const double *classes = read_list(in, outputs), *class_weights = read_list(in, outputs);
    require_valid(in, classes || !class_weights, "request");
    if (!data.y)
        reject_missing_targets(work, classes ? BASIS_CLASSIFIER : BASIS_REGRESSOR);
    if (classes && job_ok(work))
        data.y = labels_recall(work, data.y, &table->labels);
    if (!refuse_groups(work, &data) || !table_open(work, table, &data, rows))
        return false;
    if (classes && dataset_use_classes(work, rows, classes, outputs))
        dataset_weigh_classes(work, rows, class_weights);
    if (rows->outputs != outputs)
        job_reject(work, "y has %zu columns, but the survey had %zu", rows->outputs, outputs);
    if (exposure && job_ok(work))
        *rows = exposed_rows(work, rows, exposure - 1);
    return job_ok(work);
}

static void add_levels(job *work, const remote_rows *remote, schema *table, dataset *rows) {
    bool any = false;
    for (size_t c = 0; c < table->columns; c++)
        any |= vocabulary_lists(&table->column[c]);
    const bool *ids = any ? find_row_ids(work, rows) : NULL;
    if (!ids)
        return;
    writer request = begin_request(work, remote, rows);
    size_t start = begin_section(&request, "RIDS");
    for (size_t c = 0; c < table->columns; c++)
        write_u32(&request, ids[c]);
    end_section(&request, start);
    reader answer = run_pass(remote, BASIS_PASS_LEVELS, &request);
    vocabulary_adopt(&answer, table, rows);
}

static void answer_levels(writer *out, sections *request, const dataset *rows) {
    bool *ids = scratch_new(out->work, rows->schema->columns, 1, sizeof *ids);
    for (size_t c = 0; c < rows->schema->columns && job_ok(out->work); c++)
        ids[c] = read_below(&request->body, 2, "request");
    vocabulary_write(out, rows, ids);
}

static void keep(job *work, const remote_rows *remote, const pass_plan *plan, const dataset *rows) {
    writer request = begin_request(work, remote, rows);
    plan_write(&request, plan);
    run_pass(remote, BASIS_PASS_KEEP, &request);
}

static void answer_keep(writer *out, sections *request, const dataset *rows) {
    pass_plan plan = plan_read(request, rows->schema);
    require_valid(request->in,
                  request->in->left == 0 && plan.first_output + plan.outputs <= rows->outputs,
                  "request");
    kept_rows kept = job_ok(out->work) ? keep_rows(out->work, &plan, rows) : (kept_rows){0};
    if (job_ok(out->work))
        kept_rows_write(out, &kept);
    plan_free(&plan);
}

static void sum(job *work, const remote_rows *remote, const double *coefficients, size_t count,
                double *sums, size_t sum_count) {
    writer request = {.work = work};
    write_doubles(&request, coefficients, count);
    reader answer = run_pass(remote, BASIS_PASS_SUMS, &request);
    read_bytes(&answer, sums, sum_count * sizeof *sums);
}

basis_status basis_survey_fit_all(basis_kind kind, const basis_document *params,
                                  const uint8_t *survey, size_t size, basis_stream_mode mode,
                                  basis_pass_runner runner, void *context, const basis_run *run,
                                  basis_model **model) {
    job work;
    call_begin(&work, run);
    parameters given = call_parameters(&work, kind, params);
    digest *all = digest_load(&(reader){&work, survey, size});
    double *weights = all ? scratch_doubles(&work, all->rows, 1) : NULL;
    for (size_t i = 0; weights && i < all->rows; i++)
        weights[i] = *digest_own_weight(all, i);
    workers remote = {{weights, add_levels, keep, sum}, all, runner, context};
    basis_model *fitted =
        weights ? partitions_fit(&work, &given, all, mode, runner ? &remote.rows : NULL) : NULL;
    digest_release(all);
    return call_end_fitting(&work, &given, fitted, model);
}

basis_status basis_survey_fit(basis_kind kind, const basis_document *params, const uint8_t *survey,
                              size_t size, basis_stream_mode mode, const basis_run *run,
                              basis_model **model) {
    return basis_survey_fit_all(kind, params, survey, size, mode, NULL, NULL, run, model);
}

basis_status basis_pass_read(const uint8_t *request, size_t request_size, const basis_data *data,
                             const basis_run *run, uint8_t **answer, size_t *size) {
    job work;
    call_begin(&work, run);
    writer out = {.work = &work};
    sections all = {.in = &(reader){&work, request, request_size}};
    schema *table = columns_read(&all);
    dataset rows;
    if (table && open_partition(&all, table, *data, &rows))
        (open_optional(&all, "RIDS") ? answer_levels : answer_keep)(&out, &all, &rows);
    schema_release(table);
    return end_payload(&out, answer, size);
}

basis_status basis_pass_sum(const uint8_t *request, size_t request_size, const uint8_t *kept,
                            size_t kept_size, const basis_run *run, uint8_t **answer,
                            size_t *size) {
    job work;
    call_begin(&work, run);
    writer out = {.work = &work};
    reader in = {&work, request, request_size};
    kept_rows rows = kept_rows_read(&(reader){&work, kept, kept_size});
    require_valid(
        &in, (double)request_size == (double)rows.slots * (double)rows.outputs * sizeof(double),
        "request");
    double *coefficients = scratch_doubles(&work, rows.slots, rows.outputs),
           *sums = scratch_doubles(&work, pass_sum_count(&rows), 1);
    if (job_ok(&work)) {
        read_bytes(&in, coefficients, request_size);
        sum_kept_rows(&work, &rows, coefficients, 1, sums);
        write_doubles(&out, sums, pass_sum_count(&rows));
    }
    return end_payload(&out, answer, size);
}

basis_status basis_pass_merge(basis_pass pass, const uint8_t *first, size_t first_size,
                              const uint8_t *second, size_t second_size, uint8_t **answer,
                              size_t *size) {
    job work;
    writer out = begin_text(&work);
    reader a = {&work, first, first_size}, b = {&work, second, second_size};
    if (pass == BASIS_PASS_LEVELS)
        vocabularies_merge(&out, &a, &b);
    else if (pass == BASIS_PASS_KEEP)
        kept_rows_merge(&out, &a, &b);
    else if (pass != BASIS_PASS_SUMS)
        job_reject(&work, "there is no such pass");
    while (pass == BASIS_PASS_SUMS && (a.left || b.left) && job_ok(&work))
        write_f64(&out, read_f64(&a) + read_f64(&b));
    return end_payload(&out, answer, size);
}
