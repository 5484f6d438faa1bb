#include "members/map_member.h"

#include "base/parallel.h"
#include "data/table.h"
#include "maps/gradient.h"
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

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const map_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    size_t tile_rows = min_size(map_tile_rows(state->map), scores.rows);
    dataset view = map_view(state, rows);
    feature_tile tile = tile_new(work, state->map, tile_rows);
    double *own = scratch_uninitialised(work, tile_rows, scores.cols, sizeof *own);
    for (size_t done = 0; done < scores.rows; done += tile_rows) {
        size_t count = min_size(tile_rows, scores.rows - done);
        if (!tile_fill(work, state->map, &view, first + done, count, &tile) ||
            !readout_scores(work, &state->layer, tile.raw, own))
            break;
        for (size_t i = 0; i < count; i++)
            for (size_t r = 0; r < scores.cols; r++)
                dense_row(scores, done + i)[r] += own[i * scores.cols + r];
    }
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
    "KERN",       ROLE_INTERACTIONS,     sizeof(map_state), map_state_clear,
    kernel_write, kernel_read,           row_flops,         add_scores,
    scale,        map_add_contributions, add_derivatives,   width,
    features,     coefficients, NULL};

const member_kind TANH_MEMBER = {"NETW",
                                 ROLE_INTERACTIONS,
                                 sizeof(map_state),
                                 map_state_clear,
                                 tanh_write,
                                 tanh_read,
                                 row_flops,
                                 add_scores,
                                 scale,
                                 map_add_contributions,
                                 add_derivatives,
                                 width,
                                 features,
                                 coefficients, NULL};
