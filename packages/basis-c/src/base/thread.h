/* The host's threads, locks and condition variables under one set of names. */
#ifndef BASIS_BASE_THREAD_H
#define BASIS_BASE_THREAD_H

#include <stdbool.h>

enum { BRIEF_MS = 100 };

#ifdef _WIN32
#include <windows.h>

typedef HANDLE thread_handle;
typedef SRWLOCK thread_lock;
typedef CONDITION_VARIABLE thread_signal;
#define THREAD_RESULT DWORD WINAPI
#define THREAD_LOCK_INIT SRWLOCK_INIT
#define THREAD_SIGNAL_INIT CONDITION_VARIABLE_INIT
#define thread_start(handle, entry, argument)                                                      \
    ((*(handle) = CreateThread(NULL, 0, entry, argument, 0, NULL)) != NULL)
#define thread_join(handle) (WaitForSingleObject(handle, INFINITE), CloseHandle(handle))
#define thread_acquire(lock) AcquireSRWLockExclusive(lock)
#define thread_release(lock) ReleaseSRWLockExclusive(lock)
#define thread_wait_briefly(signal, lock) SleepConditionVariableSRW(signal, lock, BRIEF_MS, 0)
#define thread_wake_all(signal) WakeAllConditionVariable(signal)

#else
#include <pthread.h>
#include <time.h>

typedef pthread_t thread_handle;
typedef pthread_mutex_t thread_lock;
typedef pthread_cond_t thread_signal;
#define THREAD_RESULT void *
#define THREAD_LOCK_INIT PTHREAD_MUTEX_INITIALIZER
#define THREAD_SIGNAL_INIT PTHREAD_COND_INITIALIZER
#define thread_start(handle, entry, argument) (pthread_create(handle, NULL, entry, argument) == 0)
#define thread_join(handle) pthread_join(handle, NULL)
#define thread_acquire(lock) pthread_mutex_lock(lock)
#define thread_release(lock) pthread_mutex_unlock(lock)
#define thread_wake_all(signal) pthread_cond_broadcast(signal)

static inline void thread_wait_briefly(thread_signal *signal, thread_lock *lock) {
    struct timespec until = {0};
    timespec_get(&until, TIME_UTC);
    until.tv_nsec += BRIEF_MS * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_cond_timedwait(signal, lock, &until);
}

#endif
#endif
