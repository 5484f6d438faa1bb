#include "linalg/dense.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "linalg/panels.h"

dense dense_scratch(job *work, size_t rows, size_t cols) {
    return (dense){scratch_doubles(work, rows, padded_step(cols)), rows, cols, padded_step(cols)};
}

dense dense_new(job *work, size_t rows, size_t cols) {
    return (dense){memory_doubles(work, rows, padded_step(cols)), rows, cols, padded_step(cols)};
}

dense dense_scratch_copy(job *work, dense source) {
    dense copy = dense_scratch(work, source.rows, source.cols);
    if (copy.at)
        dense_assign(copy, as_is(source));
    return copy;
}

void dense_assign(dense target, strided source) {
    /* A call per row would cost more than it saves on short ones. */
    if (source.col_step == 1 && target.cols >= 16) {
        for (size_t i = 0; i < target.rows; i++)
            memmove(dense_row(target, i), source.at + i * source.row_step,
                    target.cols * sizeof(double));
        return;
    }
    /* Narrow strips keep a transposed source in cache. */
    size_t strip = 16;
    for (size_t first = 0; first < target.cols; first += strip)
        for (size_t i = 0; i < target.rows; i++)
            for (size_t j = first; j < min_size(first + strip, target.cols); j++)
                dense_row(target, i)[j] = source.at[i * source.row_step + j * source.col_step];
}

void dense_clear(dense matrix) {
    for (size_t i = 0; i < matrix.rows; i++)
        memset(dense_row(matrix, i), 0, matrix.cols * sizeof(double));
}

bool dense_is_finite(dense matrix) {
    for (size_t i = 0; i < matrix.rows; i++)
        if (!all_finite(dense_row(matrix, i), matrix.cols))
            return false;
    return true;
}

/* A multiple of every panel width. */
enum { BLOCK = 240 };

typedef struct product {
    dense c;
    double factor;
    strided a, b;
    size_t depth;
    bool upper;
} product;

static void multiply_block(job *worker, void *context, size_t task) {
    const product *p = context;
    size_t across = divide_up(p->c.cols, BLOCK);
    size_t row = task / across * BLOCK, col = task % across * BLOCK;
    if (p->upper && col < row)
        return;
    dense c = dense_block(p->c, row, col, min_size(BLOCK, p->c.rows - row),
                          min_size(BLOCK, p->c.cols - col));
    const kernels *cpu = kernels_f64();
    size_t slice = min_size(p->depth, panels_cached_depth(cpu));
    panels a = panels_scratch(worker, cpu, slice, c.rows);
    /* A diagonal block of AᵀA needs only one copy. */
    bool same = row == col && c.rows == c.cols && p->a.at == p->b.at &&
                p->a.row_step == p->b.col_step && p->a.col_step == p->b.row_step;
    panels b = same ? a : panels_scratch(worker, cpu, slice, c.cols);
    for (size_t k = 0; k < p->depth && job_ok(worker); k += slice) {
        a.rows = b.rows = min_size(slice, p->depth - k);
        panels_pack(a, (strided){p->a.at + row * p->a.row_step + k * p->a.col_step, p->a.col_step,
                                 p->a.row_step});
        if (!same)
            panels_pack(b, (strided){p->b.at + k * p->b.row_step + col * p->b.col_step,
                                     p->b.row_step, p->b.col_step});
        panels_multiply(c, p->factor, a, b, p->upper && col == row);
    }
}

static void multiply(job *work, product p) {
    double flops = (p.upper ? 1 : 2) * (double)p.c.rows * (double)p.c.cols * (double)p.depth;
    parallel_for(work, divide_up(p.c.rows, BLOCK) * divide_up(p.c.cols, BLOCK), flops,
                 multiply_block, &p);
}

void dense_multiply(job *work, dense c, double factor, strided a, strided b, size_t depth) {
    multiply(work, (product){c, factor, a, b, depth, false});
}

void dense_multiply_upper(job *work, dense c, double factor, strided a, strided b, size_t depth) {
    multiply(work, (product){c, factor, a, b, depth, true});
}
