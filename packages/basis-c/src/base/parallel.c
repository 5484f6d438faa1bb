#include "base/parallel.h"

#include <stdlib.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "base/team.h"

void parallel_run_task(job *worker, task_function task, void *context, size_t index) {
    scratch_mark mark = scratch_top(worker);
    if (job_poll(worker))
        task(worker, context, index);
    scratch_release(worker, mark);
}

#ifdef __wasm__

static size_t thread_count(job *work) {
    (void)work;
    return 1;
}

static bool run_on_team(job *work, double flops, task_loop loop, bool branching) {
    (void)work, (void)flops, (void)loop, (void)branching;
    return false;
}

void parallel_stop(job *work) {
    (void)work;
}

#else

/* The work that repays starting threads, and handing one loop to threads that already run. */
static const double START_FLOPS = 2e7, HAND_OVER_FLOPS = 2e5;

static size_t thread_count(job *work) {
    if (work->in_task)
        return 1;
    if (work->threads == 0) {
        int threads = work->run.threads;
        if (threads < 0) {
            threads += host_cores() + 1;
        } else if (threads == 0) {
            const char *setting = getenv("OMP_NUM_THREADS");
            long limit = setting ? strtol(setting, NULL, 10) : 0;
            threads = host_cores();
            if (limit > 0 && limit < threads)
                threads = (int)limit;
        }
        work->threads = threads > 1 ? threads : 1;
    }
    return (size_t)work->threads;
}

static void run_branches(job *work, task_loop loop) {
    loop.branches = scratch_new(work, loop.count, 1, sizeof(job));
    if (!loop.branches)
        return;
    for (job *each = loop.branches; each < loop.branches + loop.count; each++)
        *each = (job){.root = work->root, .threads = work->threads, .team = work->team};
    team_run(work, loop);
    for (job *each = loop.branches; each < loop.branches + loop.count; each++)
        scratch_take_over(work, each);
}

static bool run_on_team(job *work, double flops, task_loop loop, bool branching) {
    if (loop.count < 2 || flops < HAND_OVER_FLOPS || work->in_task)
        return false;
    if (!work->team) {
        work->serial_flops += flops;
        if (work->serial_flops < START_FLOPS || thread_count(work) == 1)
            return false;
        work->team = team_start(work, thread_count(work) - 1);
    }
    if (work->team)
        (branching ? run_branches : team_run)(work, loop);
    return true;
}

void parallel_stop(job *work) {
    if (work->team)
        team_stop(work->team);
    work->team = NULL;
}

#endif

void parallel_for(job *work, size_t count, double flops, task_function task, void *context) {
    if (!job_ok(work) || run_on_team(work, flops, (task_loop){count, task, context, NULL}, false))
        return;
    for (size_t index = 0; index < count && job_ok(work); index++)
        parallel_run_task(work, task, context, index);
}

void parallel_branches(job *work, size_t count, double flops, task_function task, void *context) {
    if (!job_ok(work) || run_on_team(work, flops, (task_loop){count, task, context, NULL}, true))
        return;
    for (size_t index = 0; index < count && job_poll(work); index++)
        task(work, context, index);
}

size_t parallel_slots(job *work, size_t parts) {
    return parts < 2 ? 1 : min_size(parts, thread_count(work));
}

typedef struct wave {
    const reduction *sum;
    size_t first_part;
} wave;

static void produce_slot(job *worker, void *context, size_t slot) {
    const wave *current = context;
    current->sum->produce(worker, current->sum->context, current->first_part + slot, slot);
}

void parallel_reduce(job *work, const reduction *sum) {
    for (size_t first = 0; first < sum->parts && job_ok(work); first += sum->slots) {
        size_t count = min_size(sum->slots, sum->parts - first);
        wave current = {sum, first};
        parallel_for(work, count, sum->flops * (double)count / (double)sum->parts, produce_slot,
                     &current);
        for (size_t slot = 0; slot < count && job_ok(work); slot++)
            sum->fold(work, sum->context, slot);
    }
}
