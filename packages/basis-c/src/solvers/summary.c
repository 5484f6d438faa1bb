#include "solvers/summary.h"

#include <string.h>

#include "base/parallel.h"
#include "linalg/qr.h"
#include "solvers/block.h"

enum {
    /* Up to this width, each thread summarises rows of its own; beyond, threads share a block. */
    NARROW = 768,
    CLEARED_ROWS = 64,
    MIN_PART_ROWS = 2048,
    PART_ROWS_PER_COLUMN = 16,
};

static void clear_upper_rows(job *worker, void *context, size_t task) {
    (void)worker;
    const dense *moments = context;
    for (size_t i = task * CLEARED_ROWS; i < min_size(moments->rows, (task + 1) * CLEARED_ROWS);
         i++)
        memset(dense_row(*moments, i) + i, 0, (moments->cols - i) * sizeof(double));
}

summary summary_new(job *work, summary_form form, size_t width, size_t outputs) {
    summary sums = {form, 0, memory_doubles(work, width + outputs, 1),
                    memory_doubles(work, width + outputs, 1),
                    dense_new(work, width, width + outputs)};
    /* It is zero already. But a fresh page that is read before it is written is mapped twice, and
     * the second time stops every thread. */
    parallel_for(work, divide_up(width, CLEARED_ROWS), 100 * (double)width * (double)width,
                 clear_upper_rows, &sums.moments);
    return sums;
}

void summary_free(summary *sums) {
    memory_free(sums->origin);
    memory_free(sums->mean);
    memory_free(sums->moments.at);
    *sums = (summary){0};
}

static void assign(summary *sums, const summary *source) {
    sums->weight = source->weight;
    memcpy(sums->origin, source->origin, sums->moments.cols * sizeof(double));
    memcpy(sums->mean, source->mean, sums->moments.cols * sizeof(double));
    dense_assign(sums->moments, as_is(source->moments));
}

summary summary_copy(job *work, const summary *source) {
    dense moments = source->moments;
    summary copy = summary_new(work, source->form, moments.rows, moments.cols - moments.rows);
    if (job_ok(work))
        assign(&copy, source);
    return copy;
}

void summary_merge(job *work, summary *sums, const summary *other) {
    if (!job_ok(work) || other->weight == 0)
        return;
    if (sums->weight == 0) {
        assign(sums, other);
        return;
    }
    dense moments = sums->moments;
    scratch_mark mark = scratch_top(work);
    dense gap = dense_scratch(work, 1, moments.cols);
    if (!gap.at)
        return;
    double share = other->weight / (sums->weight + other->weight);
    for (size_t j = 0; j < moments.cols; j++) {
        gap.at[j] = (other->origin[j] - sums->origin[j]) + (other->mean[j] - sums->mean[j]);
        sums->mean[j] += share * gap.at[j];
        gap.at[j] *= sqrt(sums->weight * share);
    }
    sums->weight += other->weight;
    if (sums->form == SUMMARY_TRIANGLE) {
        qr_absorb_rows(work, moments, other->moments, true);
        qr_absorb_rows(work, moments, gap, false);
    } else {
        for (size_t i = 0; i < moments.rows; i++) {
            double *row = dense_row(moments, i) + i;
            kernels_f64()->add_scaled(row, 1, dense_row(other->moments, i) + i, moments.cols - i);
            kernels_f64()->add_scaled(row, gap.at[i], gap.at + i, moments.cols - i);
        }
    }
    scratch_release(work, mark);
}

static void add_blocks(job *work, summary *sums, const working_map *source, const dataset *rows,
                       size_t first, size_t count) {
    /* A wide Gram matrix lives outside the caches, and a factor costs more to update, so these are
     * passed over less often. */
    bool costly = sums->form != SUMMARY_GRAM || sums->moments.cols > NARROW;
    size_t block_rows = min_size(count, costly ? 2 * QR_BLOCK_ROWS : QR_BLOCK_ROWS);
    scratch_mark mark = scratch_top(work);
    block b = block_new(work, source, sums, dataset_is_weighted(rows), block_rows);
    for (size_t done = 0; done < count && job_ok(work); done += block_rows) {
        size_t taken = min_size(block_rows, count - done);
        block_read(work, &b, rows, first + done, taken);
        block_prepare(work, &b);
        sums->weight += b.weight;
        if (sums->form == SUMMARY_GRAM)
            panels_add_gram(work, sums->moments, b.rounded.cols ? b.rounded : b.features);
        else
            qr_absorb_panels(work, sums->moments, b.features);
        job_count_rows(work, taken);
    }
    scratch_release(work, mark);
}

typedef struct parted_rows {
    summary *total, *slots;
    const working_map *source;
    const dataset *rows;
    size_t first, count, parts;
} parted_rows;

static void summarise_part(job *worker, void *context, size_t part, size_t slot) {
    const parted_rows *all = context;
    summary *sums = &all->slots[slot];
    sums->weight = 0;
    memset(sums->mean, 0, sums->moments.cols * sizeof(double));
    dense_clear(sums->moments);
    size_t start = part_start(all->count, all->parts, part);
    add_blocks(worker, sums, all->source, all->rows, all->first + start,
               part_start(all->count, all->parts, part + 1) - start);
}

static void merge_part(job *work, void *context, size_t slot) {
    const parted_rows *all = context;
    summary_merge(work, all->total, &all->slots[slot]);
}

static void add_parts(job *work, parted_rows all) {
    dense moments = all.total->moments;
    double row_flops = (double)moments.rows * (double)moments.cols + map_row_flops(all.source->map);
    reduction sum = {all.parts,
                     parallel_slots(work, all.parts),
                     (double)all.count * row_flops,
                     summarise_part,
                     merge_part,
                     &all};
    all.slots = scratch_new(work, sum.slots, 1, sizeof *all.slots);
    if (!all.slots)
        return;
    for (size_t i = 0; i < sum.slots; i++)
        all.slots[i] =
            summary_new(work, all.total->form, moments.rows, moments.cols - moments.rows);
    parallel_reduce(work, &sum);
    for (size_t i = 0; i < sum.slots; i++)
        summary_free(&all.slots[i]);
}

void summary_add_rows(job *work, summary *sums, const feature_map *map, arithmetic mode,
                      const dataset *rows, size_t first, size_t count) {
    if (!job_ok(work) || count == 0)
        return;
    scratch_mark mark = scratch_top(work);
    working_map source = working_map_for(work, map, mode, rows);
    size_t part_rows = max_size(MIN_PART_ROWS, PART_ROWS_PER_COLUMN * map->width);
    if (sums->moments.cols > NARROW || count < part_rows)
        add_blocks(work, sums, &source, rows, first, count);
    else
        add_parts(work, (parted_rows){sums, NULL, &source, rows, first, count,
                                      round_up(divide_up(count, part_rows), 2)});
    scratch_release(work, mark);
}
