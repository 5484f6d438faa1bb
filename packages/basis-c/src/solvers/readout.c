#include "solvers/readout.h"

#include <string.h>

#include "base/parallel.h"
#include "data/matrix.h"
#include "maps/whitening.h"

readout readout_new(job *work, const feature_map *map, size_t outputs) {
    size_t step = map_step(map);
    return (readout){dense_new(work, outputs, map->width),
                     memory_doubles(work, outputs, 1),
                     {memory_doubles(work, outputs, step), outputs, map->width, step}};
}

void readout_free(readout *layer) {
    memory_free(layer->slopes.at);
    memory_free(layer->intercepts);
    memory_free(layer->raw_slopes.at);
    *layer = (readout){0};
}

dense raw_slopes_scratch(job *work, const feature_map *map, size_t outputs) {
    size_t step = map_step(map);
    return (dense){scratch_doubles(work, outputs, step), outputs, map->width, step};
}

void fold_slopes(job *work, dense whitening, dense slopes, dense raw) {
    if (!job_ok(work))
        return;
    if (!whitening.at) {
        dense_assign(raw, as_is(slopes));
        return;
    }
    for (size_t j = 0; j < raw.cols; j++)
        for (size_t r = 0; r < raw.rows; r++)
            dense_row(raw, r)[j] =
                kernels_f64()->dot(dense_row(whitening, j), dense_row(slopes, r), slopes.cols);
}

void readout_fold(job *work, readout *layer, const feature_map *map) {
    fold_slopes(work, map->whitening, layer->slopes, layer->raw_slopes);
}

void readout_assign(job *work, readout *layer, const feature_map *map, dense whitening,
                    dense slopes, const double *centre, const double *centred_intercepts) {
    bool stored = map->whitening.at != NULL;
    fold_slopes(work, stored ? (dense){0} : whitening, slopes, layer->slopes);
    if (stored && !whitening.at && job_ok(work))
        whitening_unfold(work, map, layer->slopes);
    readout_fold(work, layer, map);
    if (!job_ok(work))
        return;
    for (size_t r = 0; r < slopes.rows; r++)
        layer->intercepts[r] =
            centred_intercepts[r] -
            kernels_f64()->dot(dense_row(layer->raw_slopes, r), centre, map->width);
    readout_check_finite(work, layer);
}

void readout_check_finite(job *work, const readout *layer) {
    if (!dense_is_finite(layer->raw_slopes) || !all_finite(layer->intercepts, layer->slopes.rows))
        job_reject(work, "the fit overflows float64; rescale X, y or the sample weights");
}

bool readout_scores(job *work, const readout *layer, dense raw, double *scores) {
    size_t outputs = layer->slopes.rows;
    kernels_f64()->dot_rows(raw.at, raw.rows, layer->raw_slopes.at, outputs, raw.step, scores);
    for (size_t i = 0; i < raw.rows; i++)
        for (size_t r = 0; r < outputs; r++)
            scores[i * outputs + r] += layer->intercepts[r];
    return all_finite(scores, raw.rows * outputs) || map_reject_overflow(work);
}

typedef struct scoring {
    const readout *layer;
    const feature_map *map;
    const dataset *rows;
    size_t first;
    dense scores;
} scoring;

static void score_tile(job *worker, void *context, size_t task) {
    const scoring *all = context;
    size_t row = task * map_tile_rows(all->map);
    size_t count = min_size(map_tile_rows(all->map), all->scores.rows - row);
    feature_tile tile = tile_new(worker, all->map, count);
    if (tile_fill(worker, all->map, all->rows, all->first + row, count, &tile))
        readout_scores(worker, all->layer, tile.raw, dense_row(all->scores, row));
}

void readout_score_rows(job *work, const readout *layer, const feature_map *map,
                        const dataset *rows, size_t first, dense scores) {
    parallel_for(work, divide_up(scores.rows, map_tile_rows(map)),
                 (double)scores.rows * map_row_flops(map), score_tile,
                 &(scoring){layer, map, rows, first, scores});
}
