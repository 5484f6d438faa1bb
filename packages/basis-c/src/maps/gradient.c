/* For a score s = Σ c_j·f(t_j), where t_j compares the input v with unit j,
 *
 *     ∂s/∂v = Σ c_j·f′(t_j)·∂t_j/∂v,    ∂t_j/∂v = w_j, 2(v − l_j) or sign(v − l_j).
 *
 * At a kink, of ReLU or of the Laplace kernel, the unit contributes 0.
 */
#include "maps/gradient.h"

/* f′(t) from z = f(t), or from the curve that stands in for f where its value does not tell. */
static double slope_from(unit_shape shape, double z) {
    switch (shape.curve) {
    case CURVE_TANH:
        return (1 - z) * (1 + z);
    case CURVE_SIGMOID:
        return z * (1 - z);
    case CURVE_RELU:
        return z > 0;
    case CURVE_DECAY:
        return -shape.gain * z;
    case CURVE_MATERN:
        return -shape.gain / 2 * z;
    case CURVE_COS:
    case CURVE_SIN:
    case CURVE_MATERN_SLOPE:
        break;
    }
    return z;
}

/* Replaces each unit's value by f′(t). */
static void differentiate_units(job *work, const feature_map *map, feature_tile tile) {
    if (map->shape.curve == CURVE_COS)
        map_apply_units(work, map, CURVE_SIN, -map->shape.gain, tile.inputs, tile.raw);
    if (map->shape.curve == CURVE_MATERN)
        map_apply_units(work, map, CURVE_MATERN_SLOPE, map->shape.gain, tile.inputs, tile.raw);
    for (size_t i = 0; i < tile.raw.rows; i++) {
        double *z = dense_row(tile.raw, i);
        for (size_t j = 0; j < map->units; j++)
            z[j] = slope_from(map->shape, z[j]);
    }
}

/* Row j of `pulls` becomes f′(t_j)·∂t_j/∂v. */
static void find_pulls(const feature_map *map, const double *v, const double *unit_slopes,
                       dense pulls) {
    for (size_t j = 0; j < map->units; j++) {
        const double *unit = dense_row(map->table, j);
        double *pull = dense_row(pulls, j), slope = unit_slopes[j];
        if (map->shape.compare == COMPARE_AFFINE)
            for (size_t c = 0; c < map->depth; c++)
                pull[c] = slope * unit[c];
        else if (map->shape.compare == COMPARE_SQUARED)
            for (size_t c = 0; c < map->depth; c++)
                pull[c] = 2 * slope * (v[c] - unit[c]);
        else
            for (size_t c = 0; c < map->depth; c++)
                pull[c] = v[c] == unit[c] ? 0 : slope * copysign(1, v[c] - unit[c]);
    }
}

void map_gradients(job *work, const feature_map *map, dense slopes, const dataset *rows,
                   size_t first, size_t count, double *out) {
    size_t outputs = slopes.rows;
    scratch_mark mark = scratch_top(work);
    feature_tile tile = tile_new(work, map, count);
    dense pulls = dense_scratch(work, map->units, map->depth);
    dense inner = dense_scratch(work, outputs, map->depth);
    double *x = scratch_doubles(work, map->inputs, 1);
    if (tile_fill(work, map, rows, first, count, &tile))
        differentiate_units(work, map, tile);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        find_pulls(map, dense_row(tile.inputs, i), dense_row(tile.raw, i), pulls);
        if (map->kind->has_links)
            dense_assign(inner, as_is(dense_block(slopes, 0, map->units, outputs, map->inputs)));
        else
            dense_clear(inner);
        kernels_f64()->multiply(as_is(slopes), pulls.at, pulls.step, map->units, outputs,
                                map->depth, 1, inner.at, inner.step);
        dataset_inputs(rows, first + i, x);
        metric_pull_back(&map->metric, x, inner,
                         dense_of(out + i * outputs * map->inputs, outputs, map->inputs));
    }
    scratch_release(work, mark);
}
