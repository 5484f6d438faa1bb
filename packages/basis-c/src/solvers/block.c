/* Rows arrive in blocks. With weight and mean (W, μ) so far and (W_b, μ_b) in a block, the centred
 * Gram matrix grows by the block's own, plus W·W_b/(W + W_b)·(μ − μ_b)(μ − μ_b)ᵀ. Centring the
 * block at
 *
 *     c = μ_b + √(W / (W + W_b))·(μ − μ_b)
 *
 * yields both terms at once, so the rows √ω·(z − c) go straight into a Gram update or a QR update.
 * Features are written directly as panels, and a block is all of them that ever exists. Float32
 * sums run over one block only, and are then added in float64.
 */
#include "solvers/block.h"

#include <string.h>

#include "base/parallel.h"

enum { PANELS_PER_TASK = 4, ORIGIN_ROWS = 48 };

working_map working_map_for(job *work, const feature_map *map, arithmetic mode,
                            const dataset *rows) {
    if (mode != ALL_FLOAT32)
        return (working_map){map, map->packed, NULL, mode};
    working_map single = {map, panels_scratch(work, kernels_f32(), map->packed.rows, map->units),
                          scratch_doubles(work, map->depth, 1), mode};
    double *row = scratch_doubles(work, map->depth, 1);
    for (size_t i = 0; i < ORIGIN_ROWS && job_ok(work); i++) {
        metric_read_rows(work, &map->metric, rows, rows->rows / ORIGIN_ROWS * i, 1, row);
        kernels_f64()->add_scaled(single.origin, 1.0 / ORIGIN_ROWS, row, map->depth);
    }
    map_pack_into(work, map, single.origin, single.packed);
    return single;
}

block block_new(job *work, const working_map *source, summary *sums, bool weighted, size_t rows) {
    const feature_map *map = source->map;
    size_t cols = sums->moments.cols;
    return (block){
        .source = source,
        .sums = sums,
        .features = panels_scratch(work, source->packed.cpu, rows, cols),
        .rounded =
            panels_scratch(work, kernels_f32(), rows, source->mode == FLOAT32_PRODUCTS ? cols : 0),
        .inputs = scratch_uninitialised(work, rows, map->depth, sizeof(double)),
        .single_inputs =
            scratch_uninitialised(work, source->origin ? rows : 0, map->depth, sizeof(float)),
        .tail = dense_of(scratch_doubles(work, rows, cols - map->units), rows, cols - map->units),
        .weights = weighted ? scratch_doubles(work, rows, 1) : NULL,
        .roots = weighted ? scratch_doubles(work, rows, 1) : NULL};
}

void block_read(job *work, block *b, const dataset *rows, size_t first, size_t count) {
    const feature_map *map = b->source->map;
    size_t links = map->width - map->units, depth = map->depth;
    double *origin = b->sums->origin + map->units;
    b->features.rows = b->rounded.rows = count;
    b->weight = b->weights ? 0 : (double)count;
    metric_read_rows(work, &map->metric, rows, first, count, b->inputs);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        double *tail = memcpy(dense_row(b->tail, i), b->inputs + i * depth, links * sizeof *tail);
        if (b->tail.cols > links)
            dataset_targets(rows, first + i, tail + links);
        if (i == 0 && b->sums->weight == 0)
            memcpy(origin, tail, b->tail.cols * sizeof *tail);
        for (size_t j = 0; j < b->tail.cols; j++)
            tail[j] -= origin[j];
        if (b->weights) {
            b->weight += b->weights[i] = dataset_weight(rows, first + i);
            b->roots[i] = sqrt(b->weights[i]);
        }
        for (size_t j = 0; j < depth && b->source->origin; j++)
            b->single_inputs[i * depth + j] =
                (float)(b->inputs[i * depth + j] - b->source->origin[j]);
    }
}

void block_expand_panel(job *work, const block *b, size_t index) {
    const feature_map *map = b->source->map;
    const kernels *cpu = b->features.cpu;
    void *panel = panel_at(b->features, index);
    if (index * cpu->panel < map->units) {
        bool single = b->source->origin != NULL;
        cpu->compare(map->shape.compare, single ? (void *)b->single_inputs : (void *)b->inputs,
                     b->features.rows, map->depth, panel_at(b->source->packed, index), cpu->panel,
                     panel, cpu->panel);
        if (!cpu->apply(map->shape.curve, map->shape.gain, panel, b->features.rows * cpu->panel) &&
            !single)
            map_reject_overflow(work);
    }
    panel_pack_from(b->features, index, map->units, as_is(b->tail));
}

static void centre_panel(const block *b, size_t index) {
    const kernels *cpu = b->features.cpu;
    void *panel = panel_at(b->features, index);
    double centre[MAX_PANEL], *mean = b->sums->mean + index * cpu->panel;
    double total = b->sums->weight + b->weight, pull = sqrt(b->sums->weight / total);
    cpu->sum_rows(panel, b->features.rows, b->weights, centre);
    for (size_t j = 0; j < panel_cols(b->features, index); j++) {
        double block_mean = centre[j] / b->weight, gap = mean[j] - block_mean;
        centre[j] = block_mean + pull * gap;
        mean[j] -= b->weight / total * gap;
    }
    cpu->centre_rows(panel, b->features.rows, centre, b->roots);
}

static void prepare_panels(job *worker, void *context, size_t task) {
    const block *b = context;
    size_t first = task * PANELS_PER_TASK;
    for (size_t i = first; i < min_size(first + PANELS_PER_TASK, panels_count(b->features)); i++) {
        block_expand_panel(worker, b, i);
        centre_panel(b, i);
        if (b->rounded.cols)
            panel_round(b->features, i, b->rounded);
    }
}

void block_prepare(job *work, block *b) {
    parallel_for(work, divide_up(panels_count(b->features), PANELS_PER_TASK),
                 (double)b->features.rows * map_row_flops(b->source->map), prepare_panels, b);
}
