#include "base/team.h"

#ifndef __wasm__
#include "base/memory.h"
#include "base/thread.h"

/* Tens of microseconds: bridges the gap between two loops without holding a core for long. */
enum { SPINS = 100000 };

struct team {
    job *root;
    thread_lock lock;
    thread_signal changed;
    atomic_uint changes; /* counts the signals, for threads that spin before they sleep */
    bool stopping;

    task_function task;
    void *context;
    size_t count, claimed, finished;

    size_t workers;
    thread_handle threads[];
};

/* The next three run with the lock held. */

static void announce(struct team *team) {
    atomic_fetch_add(&team->changes, 1);
    thread_wake_all(&team->changed);
}

static void await_change(struct team *team) {
    unsigned seen = atomic_load(&team->changes);
    thread_release(&team->lock);
    for (int spin = 0; spin < SPINS; spin++)
        if (atomic_load_explicit(&team->changes, memory_order_relaxed) != seen)
            break;
    thread_acquire(&team->lock);
    while (atomic_load(&team->changes) == seen)
        thread_wait(&team->changed, &team->lock);
}

static void take_tasks(struct team *team, job *worker) {
    while (team->claimed < team->count) {
        size_t index = team->claimed++;
        thread_release(&team->lock);
        parallel_run_task(worker, team->task, team->context, index);
        thread_acquire(&team->lock);
        if (++team->finished == team->count)
            announce(team);
    }
}

static THREAD_RESULT work_until_stopped(void *argument) {
    struct team *team = argument;
    job worker = {.root = team->root, .in_task = true};
    thread_acquire(&team->lock);
    for (take_tasks(team, &worker); !team->stopping; take_tasks(team, &worker))
        await_change(team);
    thread_release(&team->lock);
    return 0;
}

struct team *team_start(job *work, size_t workers) {
    struct team *team = memory_new(work, 1, 1, sizeof *team + workers * sizeof(thread_handle));
    if (!team)
        return NULL;
    team->root = work;
    team->lock = (thread_lock)THREAD_LOCK_INIT;
    team->changed = (thread_signal)THREAD_SIGNAL_INIT;
    while (team->workers < workers &&
           thread_start(&team->threads[team->workers], work_until_stopped, team))
        team->workers++;
    return team;
}

void team_run(struct team *team, size_t count, task_function task, void *context) {
    thread_acquire(&team->lock);
    team->task = task;
    team->context = context;
    team->count = count;
    team->claimed = team->finished = 0;
    announce(team);
    team->root->in_task = true;
    take_tasks(team, team->root);
    team->root->in_task = false;
    while (team->finished < count)
        await_change(team);
    thread_release(&team->lock);
}

void team_stop(struct team *team) {
    thread_acquire(&team->lock);
    team->stopping = true;
    announce(team);
    thread_release(&team->lock);
    for (size_t i = 0; i < team->workers; i++)
        thread_join(team->threads[i]);
    memory_free(team);
}
#endif
