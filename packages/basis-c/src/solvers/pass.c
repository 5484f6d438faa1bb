#include "solvers/pass.h"

#include <string.h>

#include "base/host.h"
#include "base/parallel.h"

enum { TILES_PER_PART = 16 };

/* Results are the same with and without the cache, so its size may follow the host. */
static const double CACHE_BYTES = 0x1p29, CACHE_SHARE = 0.25;

static bool centre_tile(job *work, const pass *over, size_t first, size_t count,
                        feature_tile *tile) {
    if (!tile_fill(work, over->map, over->rows, first, count, tile))
        return false;
    for (size_t i = 0; i < count; i++)
        kernels_f64()->add_scaled(dense_row(tile->raw, i), -1, over->centre, tile->raw.cols);
    return true;
}

static void cache_tile(job *worker, void *context, size_t task) {
    const pass *over = context;
    size_t rows = map_tile_rows(over->map), first = task * rows;
    size_t count = min_size(rows, over->rows->rows - first);
    feature_tile tile = tile_new(worker, over->map, count);
    if (centre_tile(worker, over, first, count, &tile))
        dense_assign(dense_block(over->cache, first, 0, count, tile.raw.cols), as_is(tile.raw));
}

void pass_cache_features(job *work, pass *over) {
    size_t rows = over->rows->rows;
    double bytes = (double)rows * (double)map_step(over->map) * sizeof(double);
    if (bytes > 0x1p24 && bytes > fmin(CACHE_BYTES, CACHE_SHARE * host_memory()))
        return;
    over->cache = raw_slopes_scratch(work, over->map, rows);
    parallel_for(work, divide_up(rows, map_tile_rows(over->map)),
                 (double)rows * map_row_flops(over->map), cache_tile, over);
}

/* A slot has a row per output for the gradient, and one more for the sums and then the loss. */
typedef struct totals {
    const pass *over;
    dense slopes;
    size_t parts, slot_size;
    double *slots, *total;
} totals;

static void run_part(job *worker, void *context, size_t part, size_t slot) {
    const totals *all = context;
    const pass *over = all->over;
    const kernels *cpu = kernels_f64();
    size_t outputs = all->slopes.rows, step = all->slopes.step, rows = map_tile_rows(over->map);
    double *gradient = all->slots + slot * all->slot_size, *sums = gradient + outputs * step;
    memset(gradient, 0, all->slot_size * sizeof *gradient);
    feature_tile tile = over->cache.at ? (feature_tile){0} : tile_new(worker, over->map, rows);
    double *scores = scratch_doubles(worker, rows, outputs);
    size_t end = part_start(over->rows->rows, all->parts, part + 1);
    for (size_t first = part_start(over->rows->rows, all->parts, part);
         first < end && job_poll(worker); first += rows) {
        size_t count = min_size(rows, end - first);
        if (over->cache.at)
            tile.raw.at = dense_row(over->cache, first);
        else if (!centre_tile(worker, over, first, count, &tile))
            return;
        cpu->dot_rows(tile.raw.at, count, all->slopes.at, outputs, step, scores);
        sums[outputs] += over->loss(worker, over->context, first, dense_of(scores, count, outputs));
        cpu->multiply((strided){scores, 1, outputs}, tile.raw.at, step, count, outputs,
                      round_up(all->slopes.cols, cpu->lanes), 1, gradient, step);
        for (size_t i = 0; i < count; i++)
            for (size_t r = 0; r < outputs; r++)
                sums[r] += scores[i * outputs + r];
    }
}

static void add_part(job *work, void *context, size_t slot) {
    (void)work;
    const totals *all = context;
    kernels_f64()->add_scaled(all->total, 1, all->slots + slot * all->slot_size, all->slot_size);
}

double pass_run(job *work, const pass *over, dense slopes, dense gradient, double *sums) {
    size_t outputs = slopes.rows, rows = over->rows->rows;
    totals all = {.over = over,
                  .slopes = slopes,
                  .parts = round_up(divide_up(rows, TILES_PER_PART * map_tile_rows(over->map)), 2),
                  .slot_size = round_up(outputs * slopes.step + outputs + 1, 8)};
    double row_flops = 4 * (double)(outputs * slopes.cols) + 100 * (double)outputs +
                       (over->cache.at ? 0 : map_row_flops(over->map));
    reduction sum = {
        all.parts, parallel_slots(work, all.parts), (double)rows * row_flops, run_part, add_part,
        &all};
    scratch_mark mark = scratch_top(work);
    all.slots = scratch_uninitialised(work, sum.slots, all.slot_size, sizeof(double));
    all.total = scratch_doubles(work, all.slot_size, 1);
    parallel_reduce(work, &sum);
    double loss = NAN;
    if (job_ok(work)) {
        dense_assign(gradient, (strided){all.total, slopes.step, 1});
        memcpy(sums, all.total + outputs * slopes.step, outputs * sizeof *sums);
        loss = all.total[outputs * slopes.step + outputs];
    }
    scratch_release(work, mark);
    return loss;
}
