#define _POSIX_C_SOURCE 200809L
#include "faults/inject.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void __real_free(void *);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* A long action repeats the same calls, so each chain of callers fails only the first few times.
 * A sanitizer makes a fork so slow that it gets short chains, once in the whole program. */
#ifdef BASIS_SANITIZED
enum { CHAIN_FRAMES = 7, REPEATS = 1, AFRESH_PER_ACTION = false };
#else
enum { CHAIN_FRAMES = 32, REPEATS = 3, AFRESH_PER_ACTION = true };
#endif

static unsigned char times_failed[1 << 18]; /* by a chain's hash */

static enum { IDLE, FORKING, COUNTING } mode;
static atomic_long live_blocks, chances;
static long failing_chance, broken_copies;
static atomic_int due; /* the status that the injected failure must cause */
static atomic_bool injected;

static bool is_failing_copy(void) {
    fflush(stdout);
    pid_t copy = fork();
    if (copy == 0) {
        mode = IDLE;
        return true;
    }
    int result = -1;
    waitpid(copy, &result, 0);
    if (result != 0 && broken_copies++ < 5)
        printf("the copy that failed at chance %ld ended with %#x\n", chances - 1,
               (unsigned)result);
    return false;
}

static bool chain_is_due(void) {
    void *frames[CHAIN_FRAMES];
    uint64_t hash = 0;
    for (int count = backtrace(frames, CHAIN_FRAMES); count-- > 0;)
        hash = (hash ^ ((uintptr_t)frames[count] - (uintptr_t)chain_is_due)) * 0x9e3779b97f4a7c15u;
    unsigned char *times = &times_failed[(hash >> 32) % sizeof times_failed];
    return *times < REPEATS && ++*times;
}

static bool fails(basis_status consequence) {
    if (mode == IDLE)
        return false;
    long chance = chances++;
    if (mode == FORKING && !chain_is_due())
        return false;
    if (!(mode == FORKING ? is_failing_copy() : chance == failing_chance))
        return false;
    due = (int)consequence;
    injected = true;
    return true;
}

static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size) {
    return fails(BASIS_RESOURCE_LIMIT) ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails(BASIS_RESOURCE_LIMIT) ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (fails(BASIS_RESOURCE_LIMIT))
        return NULL;
    live_blocks += block == NULL;
    return __real_realloc(block, size);
}

void __wrap_free(void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}

/* With fewer threads, the work must still get done. */
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*entry)(void *),
                          void *argument) {
    return fails(BASIS_OK) ? EAGAIN : __real_pthread_create(thread, options, entry, argument);
}

/* So fast a clock that every poll reaches the monitor. */
double __wrap_host_seconds(void) {
    static double now;
    return now += 1;
}

static int cancels(void *context, const char *stage, double fraction) {
    (void)context, (void)stage, (void)fraction;
    return fails(BASIS_CANCELLED);
}

void fail_each_in_turn(action act, const void *context, bool (*intact)(const void *context)) {
    long blocks = live_blocks;
    chances = broken_copies = 0;
    if (AFRESH_PER_ACTION)
        memset(times_failed, 0, sizeof times_failed);
    injected = false;
    mode = FORKING;
    basis_status status = act(context, &(basis_run){1, cancels, NULL});
    mode = IDLE;
    if (injected) {
        bool leaked = live_blocks != blocks;
        _exit(((int)status != due) | leaked << 1 | (intact && !intact(context)) << 2);
    }
    CHECK_OK(status);
    CHECK(live_blocks == blocks && chances > 0);
    CHECK_BELOW(broken_copies, 0);
    printf("%ld chances to fail\n", (long)chances);
}

void fail_each_with_threads(action act, const void *context) {
    long blocks = live_blocks, refused_threads = 0;
    for (failing_chance = 0, injected = true; injected; failing_chance++) {
        chances = 0;
        due = BASIS_OK;
        injected = false;
        mode = COUNTING;
        basis_status status = act(context, &(basis_run){.threads = 3});
        mode = IDLE;
        CHECK((int)status == due && live_blocks == blocks);
        refused_threads += injected && due == BASIS_OK;
    }
    CHECK(refused_threads >= 2);
    printf("%ld failures among threads\n", failing_chance - 1);
}
