#define _GNU_SOURCE
#include "base/host.h"

#if defined(__wasm__)

__attribute__((import_module("env"), import_name("seconds"))) double imported_seconds(void);

int host_cores(void) {
    return 1;
}

double host_memory(void) {
    return 0x1p30;
}

double host_seconds(void) {
    return imported_seconds();
}

#elif defined(_WIN32)
#include <windows.h>

int host_cores(void) {
    return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

double host_memory(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return (double)status.ullTotalPhys;
}

double host_seconds(void) {
    return (double)GetTickCount64() * 1e-3;
}

#else
#include <math.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

#include "base/cgroup.h"

int host_cores(void) {
    double cores = (double)sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    return (int)fmax(1, fmin(cores, ceil(cgroup_cores(""))));
}

double host_memory(void) {
    double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return fmin(physical, cgroup_bytes(""));
}

double host_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
