/* Makes the host fail. The linker routes the engine's allocations, clock and threads through here.
 */
#ifndef BASIS_TESTS_FAULTS_INJECT_H
#define BASIS_TESTS_FAULTS_INJECT_H

#include "support.h"

/* Makes some calls, frees all that they gave, and returns the first status that is not OK. */
typedef basis_status (*action)(const void *context, const basis_run *run);

#define TRY(call) (status = status == BASIS_OK ? (call) : status)

/* Runs the action on one thread. At each place that allocates or may cancel, a forked copy of the
 * process takes the failure instead, and must report it, leak nothing, and find `intact` true. */
void fail_each_in_turn(action act, const void *context, bool (*intact)(const void *context));

/* Repeats the action on three threads, failing each allocation and each thread's start in turn. */
void fail_each_with_threads(action act, const void *context);

#endif
