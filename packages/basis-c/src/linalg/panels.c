#include "linalg/panels.h"

#include "base/parallel.h"

static panels shaped(const kernels *cpu, size_t rows, size_t cols) {
    /* The extra cache line keeps equal rows of different panels in different cache sets. */
    return (panels){cpu, NULL, rows, cols, round_up(rows * cpu->panel * cpu->real_size, 64) + 64};
}

panels panels_scratch(job *work, const kernels *cpu, size_t rows, size_t cols) {
    panels block = shaped(cpu, rows, cols);
    block.bytes = scratch_uninitialised(work, panels_count(block), block.panel_bytes, 1);
    return block;
}

panels panels_new(job *work, const kernels *cpu, size_t rows, size_t cols) {
    panels block = shaped(cpu, rows, cols);
    block.bytes = memory_new(work, panels_count(block), block.panel_bytes, 1);
    return block;
}

size_t panels_cached_depth(const kernels *cpu) {
    return cpu->panel * cpu->real_size > 96 ? 128 : 256;
}

#define PACK(type, col_step)                                                                       \
    for (size_t i = 0; i < block.rows; i++) {                                                      \
        type *row = (type *)panel_at(block, index) + i * width;                                    \
        const double *from = source.at + i * source.row_step + skipped * (col_step);               \
        for (size_t j = begin; j < end; j++)                                                       \
            row[j] = (type)from[(j - begin) * (col_step)];                                         \
        for (size_t j = end; j < width; j++)                                                       \
            row[j] = 0;                                                                            \
    }

void panel_pack_from(panels block, size_t index, size_t first, strided source) {
    size_t width = block.cpu->panel, offset = index * width;
    size_t begin = first > offset ? first - offset : 0, end = panel_cols(block, index);
    size_t skipped = offset + begin - first;
    if (begin >= width)
        return;
    if (block.cpu->real_size == sizeof(float))
        PACK(float, source.col_step)
    else if (source.col_step == 1 && end - begin == width)
        block.cpu->pack_rows(panel_at(block, index), source.at + skipped, source.row_step,
                             block.rows);
    else if (source.col_step == 1)
        PACK(double, 1)
    else
        PACK(double, source.col_step)
}

void panels_pack_from(panels block, size_t first, strided source) {
    for (size_t index = 0; index < panels_count(block); index++)
        panel_pack_from(block, index, first, source);
}

void panel_round(panels block, size_t index, panels rounded) {
    size_t width = block.cpu->panel, step = rounded.cpu->panel, offset = index * width % step;
    size_t padding = index + 1 == panels_count(block) ? step - offset - width : 0;
    const double *from = panel_at(block, index);
    float *to = (float *)panel_at(rounded, index * width / step) + offset;
    for (size_t i = 0; i < block.rows; i++, from += width, to += step) {
        /* Every panel's width is a multiple of four, which the compiler can then vectorise. */
        for (size_t j = 0; j < width; j += 4)
            for (size_t lane = j; lane < j + 4; lane++)
                to[lane] = (float)from[lane];
        for (size_t j = 0; j < padding; j++)
            to[width + j] = 0;
    }
}

void panels_multiply(dense c, double factor, panels a, panels b, bool upper) {
    const kernels *cpu = a.cpu;
    size_t width = cpu->panel, slice = panels_cached_depth(cpu);
    for (size_t k = 0; k < a.rows; k += slice) {
        size_t offset = k * width * cpu->real_size, depth = min_size(slice, a.rows - k);
        for (size_t i = 0; i * width < c.rows; i++)
            for (size_t j = upper ? i : 0; j * width < c.cols; j++)
                cpu->multiply_panels(
                    (char *)panel_at(a, i) + offset, (char *)panel_at(b, j) + offset, depth,
                    min_size(width, c.rows - i * width), min_size(width, c.cols - j * width),
                    upper && i == j, factor, dense_row(c, i * width) + j * width, c.step);
    }
}

/* A multiple of every panel width. One slice of such a group stays in the second-level cache. */
enum { GROUP = 96 };

typedef struct gram_update {
    dense gram;
    panels block;
} gram_update;

static void add_gram_columns(job *worker, void *context, size_t task) {
    (void)worker;
    const gram_update *update = context;
    dense gram = update->gram;
    /* The tallest strips go first, so that threads finish together. */
    size_t col = (divide_up(gram.cols, GROUP) - 1 - task) * GROUP;
    size_t cols = min_size(GROUP, gram.cols - col), above = min_size(col, gram.rows);
    panels strip = update->block;
    strip.bytes = panel_at(strip, col / strip.cpu->panel);
    panels_multiply(dense_block(gram, 0, col, above, cols), 1, update->block, strip, false);
    if (col < gram.rows)
        panels_multiply(dense_block(gram, col, col, min_size(GROUP, gram.rows - col), cols), 1,
                        strip, strip, true);
}

void panels_add_gram(job *work, dense gram, panels block) {
    parallel_for(work, divide_up(gram.cols, GROUP),
                 (double)block.rows * (double)gram.rows * (double)gram.cols, add_gram_columns,
                 &(gram_update){gram, block});
}
