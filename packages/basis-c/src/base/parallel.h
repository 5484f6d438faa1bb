/* Loops over independent tasks.
 *
 * Results never depend on the thread count: cut the work by its shape alone, and let each task
 * own what it writes. A loop inside a task runs serially, unless that task is its loop's only one.
 */
#ifndef BASIS_BASE_PARALLEL_H
#define BASIS_BASE_PARALLEL_H

#include "base/job.h"

/* A task's scratch memory is released when it returns. */
typedef void (*task_function)(job *worker, void *context, size_t index);

/* `flops` estimates the whole loop, so that small ones start no threads. */
void parallel_for(job *work, size_t count, double flops, task_function task, void *context);

/* For a few long tasks, which start in order. Threads that find no branch left help with the loops
 * inside the others. A branch's scratch memory passes to `work`. */
void parallel_branches(job *work, size_t count, double flops, task_function task, void *context);

/* A sum over parts: `produce` fills a slot from one part, and `fold` then takes the slots in the
 * order of their parts, on the calling thread. */
typedef struct reduction {
    size_t parts, slots;
    double flops;
    void (*produce)(job *worker, void *context, size_t part, size_t slot);
    void (*fold)(job *work, void *context, size_t slot);
    void *context;
} reduction;

/* The number of slots that keeps every thread busy. */
size_t parallel_slots(job *work, size_t parts);
void parallel_reduce(job *work, const reduction *sum);

void parallel_run_task(job *worker, task_function task, void *context, size_t index);
void parallel_stop(job *work);

#endif
