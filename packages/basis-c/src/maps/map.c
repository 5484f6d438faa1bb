#include "maps/map.h"

#include <string.h>

const map_kind *map_kind_of(const settings *set) {
    static const map_kind *const KINDS[] = {[METHOD_ELM] = &ELM_MAP,
                                            [METHOD_RVFL] = &RVFL_MAP,
                                            [METHOD_RFF] = &FOURIER_MAP,
                                            [METHOD_NYSTROM] = &NYSTROM_MAP};
    return KINDS[setting_size(set, PARAM_METHOD)];
}

feature_map *map_new(job *work, const settings *set, size_t inputs, size_t units,
                     const input_metric *metric) {
    feature_map *map = memory_new(work, 1, 1, sizeof *map);
    if (!map)
        return NULL;
    atomic_init(&map->references, 1);
    map->kind = map_kind_of(set);
    map->inputs = inputs;
    map->units = units;
    map->width = units + (map->kind->has_links ? inputs : 0);
    if (metric)
        map->metric = metric_copy(work, metric, inputs);
    map->depth = metric_depth(&map->metric, inputs);
    map->shape = map->kind->shape(set, units);
    map->kernel =
        map->kind->has_landmarks ? (map_kernel)setting_size(set, PARAM_KERNEL) : KERNEL_RBF;
    map->gamma = set->values[PARAM_GAMMA];
    map->jitter = LEAST_JITTER;
    size_t cols = map->depth + (map->shape.compare == COMPARE_AFFINE);
    map->table = dense_of(memory_doubles(work, units, cols), units, cols);
    if (job_ok(work))
        return map;
    map_release(map);
    return NULL;
}

void map_pack_into(job *work, const feature_map *map, const double *origin, panels packed) {
    scratch_mark mark = scratch_top(work);
    dense table = origin ? dense_scratch_copy(work, map->table) : map->table;
    for (size_t unit = 0; origin && unit < map->units && job_ok(work); unit++) {
        double *row = dense_row(table, unit);
        if (map->shape.compare == COMPARE_AFFINE)
            row[map->depth] += kernels_f64()->dot(row, origin, map->depth);
        else
            kernels_f64()->add_scaled(row, -1, origin, map->depth);
    }
    if (job_ok(work))
        panels_pack(packed, transposed(table));
    scratch_release(work, mark);
}

void map_pack(job *work, feature_map *map) {
    map->packed = panels_new(work, kernels_f64(), map->table.cols, map->units);
    map_pack_into(work, map, NULL, map->packed);
}

feature_map *map_new_like(job *work, const feature_map *map, size_t units) {
    settings set = settings_default(BASIS_REGRESSOR);
    set.values[PARAM_METHOD] = METHOD_NYSTROM;
    set.values[PARAM_KERNEL] = map->kernel;
    set.values[PARAM_GAMMA] = map->gamma;
    return map_new(work, &set, map->inputs, units, &map->metric);
}

feature_map *map_copy(job *work, const feature_map *map) {
    feature_map *copy = map_new_like(work, map, map->units);
    if (copy) {
        copy->landmark_step = map->landmark_step;
        dense_assign(copy->table, as_is(map->table));
        map_pack(work, copy);
    }
    return copy;
}

feature_map *map_retain(feature_map *map) {
    atomic_fetch_add(&map->references, 1);
    return map;
}

void map_release(feature_map *map) {
    if (!map || atomic_fetch_sub(&map->references, 1) > 1)
        return;
    metric_free(&map->metric);
    memory_free(map->table.at);
    memory_free(map->whitening.at);
    memory_free(map->link_gains);
    memory_free(map->packed.bytes);
    memory_free(map);
}

size_t map_step(const feature_map *map) {
    return padded_step(map->width);
}

size_t map_tile_rows(const feature_map *map) {
    /* Multiples of 24 suit every register tile, and the features stay in the second-level cache. */
    return 24 * min_size(4, max_size(1, 1024 / map_step(map)));
}

double map_row_flops(const feature_map *map) {
    return (double)map->units * (2 * (double)map->depth + 40) + 8 * (double)map->inputs;
}

feature_tile tile_new(job *work, const feature_map *map, size_t rows) {
    size_t step = map_step(map);
    double *inputs = scratch_uninitialised(work, rows, map->depth, sizeof *inputs);
    return (feature_tile){dense_of(inputs, rows, map->depth),
                          {scratch_doubles(work, rows, step), rows, map->width, step}};
}

bool map_reject_overflow(job *work) {
    return job_reject(work, "X is too large for this model: a feature or score overflows float64");
}

bool map_apply_units(job *work, const feature_map *map, curve kind, double gain, dense inputs,
                     dense out) {
    const kernels *cpu = map->packed.cpu;
    for (size_t i = 0; i < panels_count(map->packed); i++)
        cpu->compare(map->shape.compare, inputs.at, inputs.rows, map->depth,
                     panel_at(map->packed, i), panel_cols(map->packed, i), out.at + i * cpu->panel,
                     out.step);
    bool finite = true;
    if (map->width == map->units)
        finite = cpu->apply(kind, gain, out.at, inputs.rows * out.step);
    else
        for (size_t i = 0; i < inputs.rows; i++)
            finite &= cpu->apply(kind, gain, dense_row(out, i), map->units);
    return finite || map_reject_overflow(work);
}

bool tile_fill(job *work, const feature_map *map, const dataset *rows, size_t first, size_t count,
               feature_tile *tile) {
    if (!job_ok(work))
        return false;
    tile->inputs.rows = tile->raw.rows = count;
    metric_read_rows(work, &map->metric, rows, first, count, tile->inputs.at);
    if (!job_ok(work) ||
        !map_apply_units(work, map, map->shape.curve, map->shape.gain, tile->inputs, tile->raw))
        return false;
    dense_assign(dense_block(tile->raw, 0, map->units, count, map->width - map->units),
                 as_is(tile->inputs));
    return true;
}
