/* basis.h: status, environment, and the structs that some callers cannot lay out themselves. */
#include <stdlib.h>
#include <string.h>

#include "api/call.h"
#include "api/version.h"
#include "base/memory.h"

const char *basis_last_error(void) {
    return job_last_message();
}

const char *basis_version(void) {
    return BASIS_VERSION;
}

const char *basis_isa(void) {
    return kernels_name();
}

const char *basis_supported_isas(void) {
    return kernels_supported();
}

basis_status basis_check_memory(double bytes) {
    job work;
    job_begin(&work, NULL);
    memory_require(&work, bytes);
    return job_end(&work);
}

void *basis_alloc(size_t bytes) {
    return malloc(bytes ? bytes : 1);
}

void basis_free(void *memory) {
    free(memory);
}

static void *on_heap(const void *value, size_t size) {
    void *copy = malloc(size);
    return copy ? memcpy(copy, value, size) : NULL;
}

basis_matrix *basis_matrix_new(const void *data, basis_dtype dtype, size_t rows, size_t cols) {
    ptrdiff_t cell = dtype == BASIS_UINT8                             ? 1
                     : dtype == BASIS_FLOAT32 || dtype == BASIS_INT32 ? 4
                                                                      : 8;
    basis_matrix matrix = {data, dtype, rows, cols, (ptrdiff_t)cols * cell, cell};
    return on_heap(&matrix, sizeof matrix);
}

basis_data *basis_data_new(const basis_matrix *x, const basis_matrix *y,
                           const basis_matrix *weights) {
    basis_data data = {x, y, weights};
    return on_heap(&data, sizeof data);
}

#ifdef __wasm__
__attribute__((import_module("env"), import_name("monitor"))) int
imported_monitor(void *context, const char *stage, double fraction);
#endif

basis_run *basis_run_new(int threads, basis_monitor monitor, void *context) {
#ifdef __wasm__
    monitor = context ? imported_monitor : NULL;
#endif
    basis_run run = {threads, monitor, context};
    return on_heap(&run, sizeof run);
}
