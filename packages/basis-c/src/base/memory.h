/* Allocation. Sizes are given as factors, so their product cannot wrap; blocks are aligned to a
 * cache line and followed by a spare one, for kernels that read whole vectors. A failure goes to
 * the job, with the bytes needed, and returns NULL. */
#ifndef BASIS_BASE_MEMORY_H
#define BASIS_BASE_MEMORY_H

#include "base/job.h"

/* Fails unless this many bytes can fit. Call it with a computation's total before starting. */
bool memory_require(job *work, double bytes);

/* Zeroed memory that outlives the job. */
void *memory_new(job *work, size_t rows, size_t cols, size_t item_size);
void *memory_copy(job *work, const void *source, size_t count, size_t item_size);
/* Returns the items with one more, which replace the old ones. After a failure they stay as they
 * are. */
void *memory_append(job *work, void *items, size_t *count, const void *item, size_t item_size);
void memory_free(void *memory);

/* Scratch memory is a stack: releasing a mark frees all that was allocated since. */
typedef struct scratch_block *scratch_mark;

static inline scratch_mark scratch_top(const job *work) {
    return work->scratch;
}

void *scratch_uninitialised(job *work, size_t rows, size_t cols, size_t item_size);
void *scratch_new(job *work, size_t rows, size_t cols, size_t item_size);
double *scratch_copy(job *work, const double *source, size_t count);
void scratch_release(job *work, scratch_mark mark);
/* Puts all the other job's scratch memory on top of this one's. */
void scratch_take_over(job *work, job *other);

static inline double *memory_doubles(job *work, size_t rows, size_t cols) {
    return memory_new(work, rows, cols, sizeof(double));
}

static inline double *scratch_doubles(job *work, size_t rows, size_t cols) {
    return scratch_new(work, rows, cols, sizeof(double));
}

struct slice;

/* A copy that ends in a NUL. */
char *scratch_text(job *work, struct slice text);
/* NULL for NULL. Fails, in the name of `what`, unless the text is UTF-8. */
char *text_copy(job *work, const char *text, const char *what);

#endif
