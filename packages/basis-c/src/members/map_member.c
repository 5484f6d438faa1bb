#include "members/map_member.h"

#include "base/build.h"
#include "base/parallel.h"
#include "data/table.h"
#include "maps/gradient.h"
#include "maps/row_tile.h"
#include "maps/whitening.h"
#include "members/map_file.h"
#include "members/map_shapley.h"

static size_t width(const member *part) {
    const map_state *state = part->state;
    return state->map->width;
}

static double row_flops(const member *part) {
    const map_state *state = part->state;
    return map_row_flops(state->map) + 2 * (double)state->map->width * (double)part->outputs;
}

/* The points of a tile's rows, a row each. */
static void read_points(job *work, const map_state *state, row_tile *tile, double *warped,
                        double *points) {
    const feature_map *map = state->map;
    dense mixing = map->metric.mixing, out = dense_of(points, tile->count, map->depth);
    if (!state->axes.each) {
        metric_read_rows(work, &map->metric, tile->rows, tile->first, tile->count, points);
        return;
    }
    strided by_row = {warped, 1, tile->count};
    row_tile_warped(tile, &state->axes, map->metric.warps, warped);
    if (!mixing.at) {
        dense_assign(out, by_row);
        return;
    }
    dense_clear(out);
    kernels_f64()->multiply(by_row, mixing.at, mixing.step, map->inputs, out.rows, out.cols, 1,
                            points, out.step);
}

void map_visit_features(job *work, const map_state *state, const dataset *rows, size_t first,
                        size_t count, feature_visitor visit, void *context) {
    const feature_map *map = state->map;
    scratch_mark mark = scratch_top(work);
    size_t raw_rows = min_size(map_tile_rows(map), count);
    /* Coordinates are read by column, which pays only on many rows. */
    size_t read_rows = state->axes.each ? min_size(BINNED_ROWS, count) : raw_rows;
    double *warped = state->axes.each
                         ? scratch_uninitialised(work, read_rows, map->inputs, sizeof *warped)
                         : NULL;
    double *points = scratch_uninitialised(work, read_rows, map->depth, sizeof *points);
    dense raw = {scratch_doubles(work, raw_rows, map_step(map)), 0, map->width, map_step(map)};
    row_tile tile;
    for (size_t done = 0; done < count && job_ok(work); done += tile.count) {
        row_tile_open(&tile, rows, first + done, min_size(read_rows, count - done));
        read_points(work, state, &tile, warped, points);
        for (size_t at = 0; at < tile.count && job_ok(work); at += raw.rows) {
            raw.rows = min_size(raw_rows, tile.count - at);
            dense inputs = dense_of(points + at * map->depth, raw.rows, map->depth);
            if (!map_apply_units(work, map, map->shape.curve, map->shape.gain, inputs, raw))
                break;
            dense_assign(dense_block(raw, 0, map->units, raw.rows, map->width - map->units),
                         as_is(inputs));
            visit(work, context, done + at, raw);
        }
    }
    scratch_release(work, mark);
}

typedef struct map_scoring {
    const readout *layer;
    double *own;
    dense scores;
} map_scoring;

static void add_readout(job *work, void *context, size_t done, dense raw) {
    const map_scoring *all = context;
    readout_scores(work, all->layer, raw, all->own);
    for (size_t i = 0; i < raw.rows; i++)
        for (size_t r = 0; r < all->scores.cols; r++)
            dense_row(all->scores, done + i)[r] += all->own[i * all->scores.cols + r];
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const map_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    double *own = scratch_uninitialised(work, min_size(map_tile_rows(state->map), scores.rows),
                                        scores.cols, sizeof *own);
    map_visit_features(work, state, rows, first, scores.rows, add_readout,
                       &(map_scoring){&state->layer, own, scores});
    scratch_release(work, mark);
}

/* Adds derivatives with respect to the map's inputs to those with respect to the columns. */
static void pull_back(const member *part, const dataset *rows, size_t row, const double *by_input,
                      double *spare, double *by_column) {
    const map_state *state = part->state;
    for (size_t j = 0; j < state->axes.encoder.width; j++) {
        const coordinate *axis = &state->axes.each[j];
        by_column[axis->of.column] +=
            by_input[j] * coordinate_derivative(axis, variable_cells_of(&axis->of, rows, row), 0);
    }
    if (state->axes.each)
        return;
    if (rows->encoder)
        inputs_pull_back(rows, row, by_input, spare);
    kernels_f64()->add_scaled(by_column, 1, rows->encoder ? spare : by_input,
                              rows->schema->columns);
}

static void add_derivatives(job *work, const member *part, const dataset *rows, size_t first,
                            dense slopes) {
    const map_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    size_t outputs = part->outputs, total = slopes.rows / outputs, inputs = state->map->inputs;
    size_t tile_rows = min_size(map_tile_rows(state->map), total);
    dataset view = map_view(state, rows);
    double *by_input = scratch_doubles(work, tile_rows * outputs, inputs);
    double *spare = scratch_doubles(work, slopes.cols, 1);
    for (size_t done = 0; done < total && job_ok(work); done += tile_rows) {
        size_t count = min_size(tile_rows, total - done);
        map_gradients(work, state->map, state->layer.raw_slopes, &view, first + done, count,
                      by_input);
        for (size_t at = 0; at < count * outputs && job_ok(work); at++)
            pull_back(part, rows, first + done + at / outputs, by_input + at * inputs, spare,
                      dense_row(slopes, done * outputs + at));
    }
    scratch_release(work, mark);
}

typedef struct expansion {
    const feature_map *map;
    dataset rows;
    size_t first, tile_rows;
    dense whitening, out;
} expansion;

static void expand_tile(job *worker, void *context, size_t task) {
    const expansion *all = context;
    size_t done = task * all->tile_rows, count = min_size(all->tile_rows, all->out.rows - done);
    feature_tile tile = tile_new(worker, all->map, count);
    dense out = dense_block(all->out, done, 0, count, all->out.cols);
    if (!tile_fill(worker, all->map, &all->rows, all->first + done, count, &tile))
        return;
    if (!all->whitening.at) {
        dense_assign(out, as_is(tile.raw));
        return;
    }
    dense_clear(out);
    dense_multiply(worker, out, 1, as_is(tile.raw), as_is(all->whitening), tile.raw.cols);
    if (job_ok(worker) && !dense_is_finite(out))
        map_reject_overflow(worker);
}

static void features(job *work, const member *part, const dataset *rows, size_t first, dense out) {
    const map_state *state = part->state;
    enum { WHITENED_TILE_ROWS = 240 };
    const feature_map *map = state->map;
    scratch_mark mark = scratch_top(work);
    expansion all = {map, map_view(state, rows), first, map_tile_rows(map), {0}, out};
    double flops = map_row_flops(map);
    if (map->kind->has_landmarks && out.rows > 0) {
        all.whitening = whitening_of(work, map);
        all.tile_rows = WHITENED_TILE_ROWS;
        flops += 2 * (double)map->width * (double)map->width;
    }
    parallel_for(work, divide_up(out.rows, all.tile_rows), (double)out.rows * flops, expand_tile,
                 &all);
    scratch_release(work, mark);
}

static void coefficients(job *work, const member *part, dense slopes, double *intercepts) {
    const map_state *state = part->state;
    dense own = dense_scratch_copy(work, state->layer.slopes);
    if (whitening_is_derived(state->map))
        whitening_unfold(work, state->map, own);
    if (!job_ok(work))
        return;
    dense_assign(slopes, transposed(own));
    kernels_f64()->add_scaled(intercepts, 1, state->layer.intercepts, part->outputs);
}

static void scale(job *work, member *part, const double *factors) {
    map_state *state = part->state;
    readout *layer = &state->layer;
    for (size_t r = 0; r < part->outputs; r++) {
        for (size_t j = 0; j < layer->slopes.cols; j++)
            dense_row(layer->slopes, r)[j] *= factors[r];
        layer->intercepts[r] *= factors[r];
    }
    readout_fold(work, layer, state->map);
    readout_check_finite(work, layer);
}

void map_state_clear(void *memory) {
    map_state *state = memory;
    coordinates_free(&state->axes);
    map_release(state->map);
    readout_free(&state->layer);
}

const member_kind KERNEL_MEMBER = {
    .tag = "KERN",
    .role = ROLE_INTERACTIONS,
    .state_size = sizeof(map_state),
    .clear = map_state_clear,
    .write = UNLESS_SCORING(kernel_write),
    .read = kernel_read,
    .row_flops = row_flops,
    .add_scores = add_scores,
    .scale = UNLESS_SCORING(scale),
    .add_contributions = map_add_contributions,
    .add_derivatives = UNLESS_SCORING(add_derivatives),
    .width = width,
    .features = UNLESS_SCORING(features),
    .coefficients = UNLESS_SCORING(coefficients),
};

const member_kind TANH_MEMBER = {
    .tag = "NETW",
    .role = ROLE_INTERACTIONS,
    .state_size = sizeof(map_state),
    .clear = map_state_clear,
    .write = UNLESS_SCORING(tanh_write),
    .read = tanh_read,
    .row_flops = row_flops,
    .add_scores = add_scores,
    .scale = UNLESS_SCORING(scale),
    .add_contributions = map_add_contributions,
    .add_derivatives = UNLESS_SCORING(add_derivatives),
    .width = width,
    .features = UNLESS_SCORING(features),
    .coefficients = UNLESS_SCORING(coefficients),
};
