#include "base/job.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/parallel.h"

static const double REPORT_SECONDS = 0.1;

static _Thread_local char last_message[JOB_MESSAGE_SIZE];

const char *job_last_message(void) {
    return last_message;
}

void job_begin(job *work, const basis_run *run) {
    *work = (job){.root = work, .on_callers_thread = true, .stage = "preparing"};
    if (run)
        work->run = *run;
    if (work->run.monitor)
        work->reported_at = host_seconds();
}

static void report(job *work) {
    if (!work->run.monitor || !job_ok(work))
        return;
    if (work->run.monitor(work->run.context, work->stage, work->fraction))
        job_fail(work, BASIS_CANCELLED, "cancelled during stage '%s'", work->stage);
    work->reported_at = host_seconds();
}

basis_status job_end(job *work) {
    parallel_stop(work);
    scratch_release(work, NULL);
    basis_status status = (basis_status)atomic_load(&work->status);
    if (status != BASIS_OK)
        memcpy(last_message, work->message, sizeof last_message);
    return status;
}

bool job_fail(job *work, basis_status status, const char *format, ...) {
    int expected = BASIS_OK;
    if (atomic_compare_exchange_strong(&work->root->status, &expected, (int)status)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(work->root->message, JOB_MESSAGE_SIZE, format, arguments);
        va_end(arguments);
    }
    return false;
}

void job_stage(job *work, const char *name, double rows) {
    if (work->in_stage) {
        work->fraction = 1;
        report(work);
    }
    work->in_stage = name != NULL;
    if (!name)
        return;
    work->stage = name;
    work->stage_rows = rows;
    work->fraction = 0;
    atomic_store(&work->rows_done, 0);
    report(work);
}

void job_count_rows(job *work, size_t rows) {
    atomic_fetch_add_explicit(&work->root->rows_done, rows, memory_order_relaxed);
}

void job_progress(job *work, double fraction) {
    /* Only the end of a stage reports 1. */
    if (work->on_callers_thread)
        work->root->fraction = fmax(work->root->fraction, fmin(fraction, 0.99));
}

bool job_poll(job *work) {
    job *root = work->root;
    if (work->on_callers_thread && root->run.monitor &&
        fabs(host_seconds() - root->reported_at) >= REPORT_SECONDS) {
        if (root->stage_rows > 0)
            job_progress(root, (double)atomic_load(&root->rows_done) / root->stage_rows);
        report(root);
    }
    return job_ok(work);
}
