/* The host's threads, locks and condition variables under one set of names. */
#ifndef BASIS_BASE_THREAD_H
#define BASIS_BASE_THREAD_H

#include <stdbool.h>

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
#define thread_wait(signal, lock) SleepConditionVariableSRW(signal, lock, INFINITE, 0)
#define thread_wake_all(signal) WakeAllConditionVariable(signal)

#else
#include <pthread.h>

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
#define thread_wait(signal, lock) pthread_cond_wait(signal, lock)
#define thread_wake_all(signal) pthread_cond_broadcast(signal)

#endif
#endif
