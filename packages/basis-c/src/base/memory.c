#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "base/text.h"

enum { ALIGNMENT = 64 };

/* Smaller requests are not worth asking the host about. */
static const double ALWAYS_FITS = 0x1p26;

/* Sits just below every block. */
struct scratch_block {
    void *allocation;
    struct scratch_block *below;
};

static struct scratch_block *header_of(void *memory) {
    return (struct scratch_block *)memory - 1;
}

bool memory_require(job *work, double bytes) {
    if (bytes > ALWAYS_FITS) {
        double limit = host_memory();
        if (bytes > limit || bytes > (double)(SIZE_MAX / 2))
            return job_fail(work, BASIS_RESOURCE_LIMIT,
                            "this needs %.0f bytes (%.1f GiB) of memory, and at most %.0f are "
                            "available; use fewer components, or fewer rows at a time",
                            bytes, bytes * 0x1p-30, limit);
    }
    return job_ok(work);
}

static void *allocate(job *work, size_t rows, size_t cols, size_t item_size, bool zeroed) {
    double bytes = (double)rows * (double)cols * (double)item_size;
    if (!memory_require(work, bytes))
        return NULL;
    size_t padded = rows * cols * item_size + sizeof(struct scratch_block) + 2 * ALIGNMENT;
    char *allocation = zeroed ? calloc(padded, 1) : malloc(padded);
    if (!allocation) {
        job_fail(work, BASIS_RESOURCE_LIMIT, "out of memory: %.0f bytes are needed", bytes);
        return NULL;
    }
    char *memory = allocation + sizeof(struct scratch_block);
    memory += -(uintptr_t)memory % ALIGNMENT;
    header_of(memory)->allocation = allocation;
    return memory;
}

void *memory_new(job *work, size_t rows, size_t cols, size_t item_size) {
    return allocate(work, rows, cols, item_size, true);
}

void *memory_copy(job *work, const void *source, size_t count, size_t item_size) {
    void *copy = source ? allocate(work, count, 1, item_size, false) : NULL;
    return copy ? memcpy(copy, source, count * item_size) : NULL;
}

void *memory_append(job *work, void *items, size_t *count, const void *item, size_t item_size) {
    char *grown = memory_new(work, *count + 1, 1, item_size);
    if (!grown)
        return items;
    if (*count)
        memcpy(grown, items, *count * item_size);
    memcpy(grown + (*count)++ * item_size, item, item_size);
    memory_free(items);
    return grown;
}

void memory_free(void *memory) {
    if (memory)
        free(header_of(memory)->allocation);
}

static void *push(job *work, void *memory) {
    if (memory) {
        header_of(memory)->below = work->scratch;
        work->scratch = header_of(memory);
    }
    return memory;
}

void *scratch_uninitialised(job *work, size_t rows, size_t cols, size_t item_size) {
    return push(work, allocate(work, rows, cols, item_size, false));
}

void *scratch_new(job *work, size_t rows, size_t cols, size_t item_size) {
    return push(work, allocate(work, rows, cols, item_size, true));
}

double *scratch_copy(job *work, const double *source, size_t count) {
    return push(work, memory_copy(work, source, count, sizeof(double)));
}

void scratch_release(job *work, scratch_mark mark) {
    while (work->scratch != mark) {
        struct scratch_block *top = work->scratch;
        work->scratch = top->below;
        free(top->allocation);
    }
}

void scratch_take_over(job *work, job *other) {
    struct scratch_block **bottom = &other->scratch;
    while (*bottom)
        bottom = &(*bottom)->below;
    *bottom = work->scratch;
    work->scratch = other->scratch;
    other->scratch = NULL;
}

char *scratch_text(job *work, slice text) {
    char *copy = scratch_new(work, text.length + 1, 1, 1);
    return copy ? memcpy(copy, text.at, text.length) : NULL;
}

char *text_copy(job *work, const char *text, const char *what) {
    if (text && !slice_is_utf8(slice_of(text)))
        job_reject(work, "%s is not UTF-8", what);
    return text ? memory_copy(work, text, strlen(text) + 1, 1) : NULL;
}
