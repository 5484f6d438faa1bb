/* Threads, cancellation and memory limits. */
#include "base/parallel.h"
#include "support.h"

static void test_threads_do_not_change_bytes(basis_kind kind, const char *params, size_t count) {
    table rows = draw_table(count, 3, 3, kind == BASIS_CLASSIFIER);
    basis_model *threaded = fit(kind, params, rows, 3);
#ifndef BASIS_SANITIZED /* a slow build, which is here to watch the threads */
    basis_model *serial = fit(kind, params, rows, 1);
    CHECK(same_bytes(save(serial, true), save(threaded, true)));
    basis_model_free(serial);
#endif
    basis_model_free(threaded);
}

enum { BRANCHES = 5, TASKS = 40 };

static void number_task(job *worker, void *numbers, size_t task) {
    (void)worker;
    ((size_t *)numbers)[task] += task;
}

static void count_in_branch(job *branch, void *results, size_t index) {
    size_t *numbers = ((size_t **)results)[index] = scratch_new(branch, TASKS, 1, sizeof *numbers);
    for (size_t round = 0; round < 100 * index; round++)
        parallel_for(branch, TASKS, 1e9, number_task, numbers);
}

static void test_branches_run_their_loops_and_keep_their_memory(int threads) {
    job work;
    size_t *results[BRANCHES];
    job_begin(&work, &(basis_run){threads, NULL, NULL});
    parallel_branches(&work, BRANCHES, 1e9, count_in_branch, results);
    for (size_t index = 0; index < BRANCHES; index++)
        for (size_t task = 0; task < TASKS; task++)
            CHECK(results[index][task] == 100 * index * task);
    CHECK(job_end(&work) == BASIS_OK);
}

static void test_rows_do_not_affect_each_other(void) {
    table rows = draw_table(500, 5, 1, false);
    basis_model *model =
        fit(BASIS_REGRESSOR, "method=rff n_components=50 gamma=0.1 alpha=1.0", rows, 0);
    dense together = evaluate(model, BASIS_SCORES, rows.x);
    for (size_t i = 0; i < 500; i += 37)
        CHECK(evaluate(model, BASIS_SCORES, table_rows(rows, i, 1).x).at[0] == together.at[i]);
    basis_model_free(model);
}

static int cancel_when_spent(void *calls_left, const char *stage, double fraction) {
    CHECK(stage && fraction >= 0 && fraction <= 1);
    return (*(int *)calls_left)-- == 0;
}

static void test_every_report_can_cancel(void) {
    basis_document *params = parse_params("");
    const basis_data *data = data_of(draw_table(50, 2, 1, false));
    basis_model *model;
    basis_status status = BASIS_CANCELLED;
    int allowed = 0;
    for (; status == BASIS_CANCELLED; allowed++) {
        status = basis_fit(BASIS_REGRESSOR, params, data,
                           &(basis_run){0, cancel_when_spent, &(int){allowed}}, &model);
        CHECK((model != NULL) == (status == BASIS_OK));
    }
    CHECK(status == BASIS_OK && allowed > 2);
    basis_model_free(model);
    basis_document_free(params);
}

static void run_until_cancelled(job *branch, void *started, size_t index) {
    (void)index;
    atomic_fetch_add((atomic_int *)started, 1);
    while (branch->on_callers_thread ? atomic_load((atomic_int *)started) < 2 : job_poll(branch))
        continue;
}

static void test_a_caller_that_waits_for_a_branch_can_cancel_it(void) {
    job work;
    job_begin(&work, &(basis_run){2, cancel_when_spent, &(int){1}});
    parallel_branches(&work, 2, 1e9, run_until_cancelled, &(atomic_int){0});
    CHECK(job_end(&work) == BASIS_CANCELLED);
}

static void test_oversized_job_is_refused(void) {
    basis_document *params = parse_params("method=rff n_components=1000000 gamma=0.1 alpha=1.0");
    basis_model *model;
    CHECK(basis_fit(BASIS_REGRESSOR, params, data_of(draw_table(5, 2, 1, false)), NULL, &model) ==
          BASIS_RESOURCE_LIMIT);
    CHECK(strstr(basis_last_error(), " bytes") != NULL);
    basis_document_free(params);
}

void run_tests(void) {
    const basis_kind REGRESSOR = BASIS_REGRESSOR;
    test_threads_do_not_change_bytes(REGRESSOR, "method=rff n_components=60 gamma=0.5 alpha=1.0",
                                     12000);
    test_threads_do_not_change_bytes(REGRESSOR, "method=rff n_components=60 gamma=0.01 alpha=0",
                                     12000);
    test_threads_do_not_change_bytes(REGRESSOR, "method=elm n_components=800 scale=1.0 alpha=1.0",
                                     600);
    test_threads_do_not_change_bytes(REGRESSOR,
                                     "method=nystrom n_components=260 gamma=0.05 alpha=0.1", 400);
    test_threads_do_not_change_bytes(
        BASIS_CLASSIFIER, "method=rff n_components=30 gamma=0.5 alpha=1.0 readout=logistic", 5000);
    test_threads_do_not_change_bytes(BASIS_CLASSIFIER, "", 300);
    test_branches_run_their_loops_and_keep_their_memory(1);
    test_branches_run_their_loops_and_keep_their_memory(3);
    test_a_caller_that_waits_for_a_branch_can_cancel_it();
    test_rows_do_not_affect_each_other();
    test_every_report_can_cancel();
    test_oversized_job_is_refused();
}
