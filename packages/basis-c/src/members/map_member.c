/* A feature map and its readout. */
#include "base/parallel.h"
#include "data/indicators.h"
#include "maps/gradient.h"
#include "maps/whitening.h"
#include "members/map_shapley.h"

static size_t width(const member *part) {
    return part->map->width;
}

static double row_flops(const member *part) {
    return map_row_flops(part->map) + 2 * (double)part->map->width * (double)part->outputs;
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    scratch_mark mark = scratch_top(work);
    size_t tile_rows = min_size(map_tile_rows(part->map), scores.rows);
    dataset view = member_view(part, rows);
    feature_tile tile = tile_new(work, part->map, tile_rows);
    double *own = scratch_uninitialised(work, tile_rows, scores.cols, sizeof *own);
    for (size_t done = 0; done < scores.rows; done += tile_rows) {
        size_t count = min_size(tile_rows, scores.rows - done);
        if (!tile_fill(work, part->map, &view, first + done, count, &tile) ||
            !readout_scores(work, &part->layer, tile.raw, own))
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
    for (size_t j = 0; j < part->axes.encoder.width; j++) {
        const coordinate *axis = &part->axes.each[j];
        by_column[axis->of.column] +=
            by_input[j] * coordinate_slope(axis, dataset_cell(rows, row, axis->of.column));
    }
    if (part->axes.each)
        return;
    if (rows->encoder)
        indicators_pull_back(rows, row, by_input, spare);
    kernels_f64()->add_scaled(by_column, 1, rows->encoder ? spare : by_input,
                              rows->schema->columns);
}

static void add_slopes(job *work, const member *part, const dataset *rows, size_t first,
                       dense slopes) {
    scratch_mark mark = scratch_top(work);
    size_t outputs = part->outputs, total = slopes.rows / outputs, inputs = part->map->inputs;
    size_t tile_rows = min_size(map_tile_rows(part->map), total);
    dataset view = member_view(part, rows);
    double *by_input = scratch_doubles(work, tile_rows * outputs, inputs);
    double *spare = scratch_doubles(work, slopes.cols, 1);
    for (size_t done = 0; done < total && job_ok(work); done += tile_rows) {
        size_t count = min_size(tile_rows, total - done);
        map_gradients(work, part->map, part->layer.raw_slopes, &view, first + done, count,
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
    enum { WHITENED_TILE_ROWS = 240 };
    const feature_map *map = part->map;
    scratch_mark mark = scratch_top(work);
    expansion all = {map, member_view(part, rows), first, map_tile_rows(map), {0}, out};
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
    dense own = dense_scratch_copy(work, part->layer.slopes);
    if (whitening_is_derived(part->map))
        whitening_unfold(work, part->map, own);
    if (!job_ok(work))
        return;
    dense_assign(slopes, transposed(own));
    kernels_f64()->add_scaled(intercepts, 1, part->layer.intercepts, part->outputs);
}

static void scale(job *work, member *part, const double *factors) {
    readout *layer = &part->layer;
    for (size_t r = 0; r < part->outputs; r++) {
        for (size_t j = 0; j < layer->slopes.cols; j++)
            dense_row(layer->slopes, r)[j] *= factors[r];
        layer->intercepts[r] *= factors[r];
    }
    readout_fold(work, layer, part->map);
    readout_check_finite(work, layer);
}

const member_kind MAP_MEMBER = {width,
                                row_flops,
                                add_scores,
                                add_slopes,
                                features,
                                coefficients,
                                scale,
                                map_add_contributions,
                                ROLE_INTERACTIONS};
