/* Worker threads that belong to one job. None outlives it, so a fork finds no stale state. */
#ifndef BASIS_BASE_TEAM_H
#define BASIS_BASE_TEAM_H

#include "base/parallel.h"

/* Starts up to `workers` threads; tasks still run if the host grants fewer. */
struct team *team_start(job *work, size_t workers);

typedef struct task_loop {
    size_t count;
    task_function task;
    void *context;
    job *branches; /* a job for each task, if they are branches */
} task_loop;

/* On the job's team. The calling thread takes tasks too. */
void team_run(job *work, task_loop loop);
void team_stop(struct team *team);

#endif
