/* One call into the engine: its status, progress, threads and scratch memory.
 *
 * The first failure sticks. After it, allocations return NULL and loops over tasks run nothing,
 * so a function checks job_ok() before it touches new memory or results, not after every call.
 */
#ifndef BASIS_BASE_JOB_H
#define BASIS_BASE_JOB_H

#include <stdatomic.h>
#include <stdbool.h>

#include "basis.h"

enum { JOB_MESSAGE_SIZE = 512 };

typedef struct job job;
struct job {
    job *root; /* itself, except on a worker thread or in a branch */
    struct scratch_block *scratch;
    bool in_task, on_callers_thread;
    int threads; /* 0 until first needed */
    struct team *team;

    /* Only the root uses the rest. */
    atomic_int status;
    char message[JOB_MESSAGE_SIZE];
    basis_run run;
    double serial_flops;

    bool in_stage;
    const char *stage;
    double fraction, stage_rows, reported_at;
    atomic_size_t rows_done;
};

void job_begin(job *work, const basis_run *run);
/* Stops the threads, frees the scratch memory and publishes the message. */
basis_status job_end(job *work);
const char *job_last_message(void);

static inline bool job_ok(const job *work) {
    return atomic_load_explicit(&work->root->status, memory_order_relaxed) == BASIS_OK;
}

/* Both return false, for `return job_reject(...)`. */
__attribute__((format(printf, 3, 4))) bool job_fail(job *work, basis_status status,
                                                    const char *format, ...);
#define job_reject(work, ...) job_fail(work, BASIS_INVALID, __VA_ARGS__)

/* An argument's name in a message, as the build's callers spell it. */
#ifdef __wasm__
#define CALLERS_NAME(snake_case, camel_case) camel_case
#else
#define CALLERS_NAME(snake_case, camel_case) snake_case
#endif

/* Ends the current stage and, given a name, starts another. With rows > 0 its progress follows
 * job_count_rows, otherwise job_progress. */
void job_stage(job *work, const char *name, double rows);
void job_count_rows(job *work, size_t rows);
void job_progress(job *work, double fraction);
/* Gives the monitor its chance to cancel, then returns job_ok(). */
bool job_poll(job *work);

/* The condition for a plain loop over rows, which may be very many. */
static inline bool job_continues(job *work, size_t row) {
    return row % (1 << 16) ? job_ok(work) : job_poll(work);
}

#endif
