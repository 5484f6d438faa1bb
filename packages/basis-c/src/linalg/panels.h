/* A block of rows stored as panels side by side: the layout that the register tile reads. */
#ifndef BASIS_LINALG_PANELS_H
#define BASIS_LINALG_PANELS_H

#include "linalg/dense.h"

typedef struct panels {
    const kernels *cpu;
    char *bytes;
    size_t rows, cols;
    size_t panel_bytes; /* room for the rows that it was made with */
} panels;

/* Not zeroed. */
panels panels_scratch(job *work, const kernels *cpu, size_t rows, size_t cols);
/* Zeroed, for memory_free(bytes). */
panels panels_new(job *work, const kernels *cpu, size_t rows, size_t cols);

static inline size_t panels_count(panels block) {
    return divide_up(block.cols, block.cpu->panel);
}

static inline void *panel_at(panels block, size_t index) {
    return block.bytes + index * block.panel_bytes;
}

/* The columns in use in one panel. */
static inline size_t panel_cols(panels block, size_t index) {
    return min_size(block.cpu->panel, block.cols - index * block.cpu->panel);
}

/* The rows of one panel that suit the first-level cache. */
size_t panels_cached_depth(const kernels *cpu);

/* Fills columns from `first` on, rounding to the panels' precision and zeroing the padding. */
void panels_pack_from(panels block, size_t first, strided source);
/* The same for those columns that lie in one panel. */
void panel_pack_from(panels block, size_t index, size_t first, strided source);

static inline void panels_pack(panels block, strided source) {
    panels_pack_from(block, 0, source);
}

/* Copies one float64 panel to its place among float32 ones, which are twice as wide or equally so.
 * The last also zeroes the padding. */
void panel_round(panels block, size_t index, panels rounded);

/* C += factor·AᵀB on this thread. With `upper`, C is left undefined below its diagonal. */
void panels_multiply(dense c, double factor, panels a, panels b, bool upper);
/* G += the first G.rows rows of BᵀB, on and above the diagonal. */
void panels_add_gram(job *work, dense gram, panels block);

#endif
