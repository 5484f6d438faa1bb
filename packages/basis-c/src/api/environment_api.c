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

static ptrdiff_t cell_size(basis_dtype dtype) {
    return dtype == BASIS_UINT8 ? 1 : dtype == BASIS_FLOAT32 || dtype == BASIS_INT32 ? 4 : 8;
}

basis_matrix *basis_matrix_new(const void *data, basis_dtype dtype, size_t rows, size_t cols) {
    ptrdiff_t cell = cell_size(dtype);
    basis_matrix matrix = {data, dtype, rows, cols, (ptrdiff_t)cols * cell, cell, NULL};
    return on_heap(&matrix, sizeof matrix);
}

/* One allocation, so that basis_free releases it. */
typedef struct owned_table {
    basis_matrix matrix;
    basis_column columns[];
} owned_table;

basis_matrix *basis_table_new(size_t rows, size_t cols) {
    bool fits = cols < SIZE_MAX / 2 / sizeof(basis_column);
    owned_table *table = fits ? calloc(1, sizeof *table + cols * sizeof(basis_column)) : NULL;
    if (!table)
        return NULL;
    table->matrix = (basis_matrix){.rows = rows, .cols = cols, .columns = table->columns};
    return &table->matrix;
}

void basis_table_set(basis_matrix *table, size_t col, const char *name, basis_column_type type,
                     const void *data, basis_dtype dtype, const int32_t *codes, const char *texts,
                     size_t text_count) {
    ((owned_table *)table)->columns[col] = (basis_column){
        name, type, data, dtype, cell_size(dtype), codes, texts, text_count, NULL, 0};
}

void basis_table_set_zone(basis_matrix *table, size_t col, const double *zone,
                          size_t zone_changes) {
    ((owned_table *)table)->columns[col].zone = zone;
    ((owned_table *)table)->columns[col].zone_changes = zone_changes;
}

basis_data *basis_data_new(const basis_matrix *x, const basis_matrix *y,
                           const basis_matrix *weights, const basis_matrix *groups) {
    basis_data data = {x, y, weights, groups};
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
