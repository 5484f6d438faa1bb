#include "base/team.h"

#ifndef __wasm__
#include "base/memory.h"
#include "base/thread.h"

/* Tens of microseconds: bridges the gap between two loops without holding a core for long. */
enum { SPINS = 100000 };

/* It lives on the stack of the thread that waits for it. */
typedef struct open_loop {
    task_loop of;
    size_t claimed, finished;
    struct open_loop *next;
} open_loop;

struct team {
    job *root;
    thread_lock lock;
    thread_signal changed;
    atomic_uint changes; /* counts the signals, for threads that spin before they sleep */
    bool stopping;

    /* The oldest is first, so a free thread starts a new branch before it helps with another's. */
    open_loop *loops;

    size_t workers;
    thread_handle threads[];
};

/* The next four run with the lock held. */

static void announce(struct team *team) {
    atomic_fetch_add(&team->changes, 1);
    thread_wake_all(&team->changed);
}

/* May return without a change, so that the caller's monitor can cancel a long wait. */
static void await_change(struct team *team, job *waiter) {
    unsigned seen = atomic_load(&team->changes);
    thread_release(&team->lock);
    for (int spin = 0; spin < SPINS; spin++)
        if (atomic_load_explicit(&team->changes, memory_order_relaxed) != seen)
            break;
    job_poll(waiter);
    thread_acquire(&team->lock);
    if (atomic_load(&team->changes) == seen)
        thread_wait_briefly(&team->changed, &team->lock);
}

static void take_task(struct team *team, open_loop *from, job *worker) {
    size_t index = from->claimed++;
    thread_release(&team->lock);
    if (from->of.branches) {
        job *branch = &from->of.branches[index];
        branch->on_callers_thread = worker->on_callers_thread;
        if (job_poll(branch))
            from->of.task(branch, from->of.context, index);
    } else {
        worker->in_task = true;
        parallel_run_task(worker, from->of.task, from->of.context, index);
        worker->in_task = false;
    }
    thread_acquire(&team->lock);
    if (++from->finished == from->of.count)
        announce(team);
}

/* A thread that waits for a loop of its own takes no other branch, which could keep it for long. */
static void work_or_wait(struct team *team, open_loop *own, job *worker) {
    open_loop *from = own && own->claimed < own->of.count ? own : team->loops;
    while (from && (from->claimed == from->of.count || (own && from != own && from->of.branches)))
        from = from->next;
    if (from)
        take_task(team, from, worker);
    else
        await_change(team, worker);
}

static THREAD_RESULT work_until_stopped(void *argument) {
    struct team *team = argument;
    job worker = {.root = team->root};
    thread_acquire(&team->lock);
    while (!team->stopping)
        work_or_wait(team, NULL, &worker);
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

static open_loop **link_to(struct team *team, const open_loop *loop) {
    open_loop **link = &team->loops;
    while (*link != loop)
        link = &(*link)->next;
    return link;
}

void team_run(job *work, task_loop loop) {
    struct team *team = work->team;
    open_loop own = {.of = loop};
    thread_acquire(&team->lock);
    *link_to(team, NULL) = &own;
    announce(team);
    while (own.finished < loop.count)
        work_or_wait(team, &own, work);
    *link_to(team, &own) = own.next;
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
