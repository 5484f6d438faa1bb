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
#include "readouts/summary.h"

#include <string.h>

#include "base/parallel.h"
#include "linalg/qr.h"

enum {
    PANELS_PER_TASK = 4,
    /* Up to this width, each thread summarises rows of its own; beyond, threads share a block. */
    NARROW = 768,
    MIN_PART_ROWS = 2048,
    PART_ROWS_PER_COLUMN = 16,
    PROBE_ROWS = 48,
};

summary summary_new(job *work, summary_form form, size_t width, size_t outputs) {
    return (summary){form, 0, memory_doubles(work, width + outputs, 1),
                     memory_doubles(work, width + outputs, 1),
                     dense_new(work, width, width + outputs)};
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

/* A map's units in the working precision. Float32 measures inputs from an origin among them. */
typedef struct units {
    const feature_map *map;
    panels packed;
    double *origin;
    arithmetic mode;
} units;

static units units_for(job *work, const feature_map *map, arithmetic mode, const dataset *rows) {
    if (mode != ALL_FLOAT32)
        return (units){map, map->packed, NULL, mode};
    units single = {map, panels_scratch(work, kernels_f32(), map->packed.rows, map->units),
                    scratch_doubles(work, map->depth, 1), mode};
    double *row = scratch_doubles(work, map->depth, 1);
    for (size_t i = 0; i < PROBE_ROWS && job_ok(work); i++) {
        metric_read_rows(work, &map->metric, rows, rows->rows / PROBE_ROWS * i, 1, row);
        kernels_f64()->add_scaled(single.origin, 1.0 / PROBE_ROWS, row, map->depth);
    }
    map_pack_into(work, map, single.origin, single.packed);
    return single;
}

typedef struct block {
    const units *source;
    summary *sums;
    panels features;
    panels rounded; /* the same in float32, if only their products are */
    double *inputs;
    float *single_inputs;
    dense tail;              /* direct links and targets, measured from the summary's origin */
    double *weights, *roots; /* NULL without weights */
    double weight;
} block;

static block block_new(job *work, const units *source, summary *sums, bool weighted, size_t rows) {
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

static void block_read(job *work, block *b, const dataset *rows, size_t first, size_t count) {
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

static void expand_panel(job *work, const block *b, size_t index) {
    const feature_map *map = b->source->map;
    const kernels *cpu = b->features.cpu;
    void *panel = panel_at(b->features, index);
    if (index * cpu->panel < map->units) {
        bool single = b->source->origin != NULL;
        cpu->compare(map->shape.compare, single ? (void *)b->single_inputs : (void *)b->inputs,
                     b->features.rows, map->depth, panel_at(b->source->packed, index), panel,
                     cpu->panel);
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
        expand_panel(worker, b, i);
        centre_panel(b, i);
        if (b->rounded.cols)
            panel_round(b->features, i, b->rounded);
    }
}

static void add_blocks(job *work, summary *sums, const units *source, const dataset *rows,
                       size_t first, size_t count) {
    /* A wide Gram matrix lives outside the caches, so it should be passed over less often. */
    bool wide_gram = sums->form == SUMMARY_GRAM && sums->moments.cols > NARROW;
    size_t block_rows = min_size(count, wide_gram ? 2 * QR_BLOCK_ROWS : QR_BLOCK_ROWS);
    scratch_mark mark = scratch_top(work);
    block b = block_new(work, source, sums, dataset_is_weighted(rows), block_rows);
    for (size_t done = 0; done < count && job_ok(work); done += block_rows) {
        size_t taken = min_size(block_rows, count - done);
        block_read(work, &b, rows, first + done, taken);
        parallel_for(work, divide_up(panels_count(b.features), PANELS_PER_TASK),
                     (double)taken * map_row_flops(source->map), prepare_panels, &b);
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
    const units *source;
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
    units source = units_for(work, map, mode, rows);
    size_t part_rows = max_size(MIN_PART_ROWS, PART_ROWS_PER_COLUMN * map->width);
    if (sums->moments.cols > NARROW || count < part_rows)
        add_blocks(work, sums, &source, rows, first, count);
    else
        add_parts(work, (parted_rows){sums, NULL, &source, rows, first, count,
                                      round_up(divide_up(count, part_rows), 2)});
    scratch_release(work, mark);
}

static bool moderate(double value) {
    return value == 0 || (fabs(value) > 1e-12 && fabs(value) < 1e12);
}

bool summary_suits_float32(job *work, const feature_map *map, const dataset *rows) {
    scratch_mark mark = scratch_top(work);
    size_t count = min_size(PROBE_ROWS, rows->rows), chosen[PROBE_ROWS];
    for (size_t i = 0; i < count; i++)
        chosen[i] = part_start(rows->rows, count, i);
    dataset probe = dataset_subset(work, rows, chosen, count, NULL);
    units source = units_for(work, map, ALL_FLOAT32, rows);
    summary shape = {.origin = scratch_doubles(work, map->width + rows->outputs, 1),
                     .moments.cols = map->width + rows->outputs};
    block b = block_new(work, &source, &shape, true, count);
    feature_tile exact = tile_new(work, map, count);
    bool suits = tile_fill(work, map, &probe, 0, count, &exact);
    if (suits)
        block_read(work, &b, &probe, 0, count);
    size_t width = kernels_f32()->panel;
    double error = 0, variation = 0;
    for (size_t j = 0; j < map->units && suits; j++) {
        if (j % width == 0)
            expand_panel(work, &b, j / width);
        const float *column = (float *)panel_at(b.features, j / width) + j % width;
        for (size_t i = 0; i < count; i++) {
            error += fabs(column[i * width] - dense_row(exact.raw, i)[j]);
            variation += fabs(dense_row(exact.raw, i)[j] - exact.raw.at[j]);
        }
    }
    for (size_t j = 0; j < b.tail.cols && suits; j++) {
        double largest = 0;
        for (size_t i = 0; i < count; i++)
            largest = fmax(largest, fabs(dense_row(b.tail, i)[j]));
        suits = moderate(largest);
    }
    suits = suits && moderate(b.weight) && moderate(variation) && error <= 1e-4 * variation;
    scratch_release(work, mark);
    return suits;
}
