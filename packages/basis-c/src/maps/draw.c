#include "maps/draw.h"

#include "base/random.h"
#include "maps/blends.h"
#include "maps/swim.h"
#include "maps/whitening.h"

static void draw_gaussian(const settings *set, random_stream *stream, dense table) {
    size_t depth = table.cols - 1;
    bool fourier = setting_is(set, PARAM_METHOD, METHOD_RFF);
    double scale = set->values[PARAM_SCALE];
    double spread = fourier ? sqrt(2 * set->values[PARAM_GAMMA]) : scale / sqrt((double)depth);
    for (size_t unit = 0; unit < table.rows; unit++) {
        double *row = dense_row(table, unit);
        for (size_t j = 0; j < depth; j++)
            row[j] = spread * random_normal(stream);
        double uniform = random_uniform(stream);
        row[depth] = fourier ? 2 * PI * uniform : scale * (2 * uniform - 1);
    }
}

/* b + w·v, with v linear in x, as b′ + w′·x. */
static void fold_metric(const input_metric *metric, dense drawn, dense table) {
    size_t inputs = table.cols - 1, depth = drawn.cols - 1;
    /* The slopes of a linear metric are the same everywhere, so any point will do. */
    metric_pull_back(metric, table.at, dense_block(drawn, 0, 0, drawn.rows, depth),
                     dense_block(table, 0, 0, table.rows, inputs));
    for (size_t unit = 0; unit < table.rows; unit++) {
        double *row = dense_row(table, unit);
        row[inputs] = dense_row(drawn, unit)[depth];
        for (size_t j = 0; j < inputs; j++)
            row[inputs] -= row[j] * metric->warps[j].centre;
    }
}

static void draw_weights(job *work, const settings *set, const input_metric *metric,
                         const dataset *rows, random_stream *stream, feature_map *map) {
    dense drawn = metric->warps
                      ? dense_scratch(work, map->units, metric_depth(metric, map->inputs) + 1)
                      : map->table;
    if (!job_ok(work))
        return;
    if (setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM))
        swim_draw(work, set, metric, rows, stream, drawn);
    else
        draw_gaussian(set, stream, drawn);
    if (metric->warps)
        fold_metric(metric, drawn, map->table);
    if (metric->warps && map->method == METHOD_RVFL)
        map->link_gains = memory_doubles(work, map->inputs, 1);
    /* An ignored column may take any scale if it is constant. */
    for (size_t j = 0; j < map->inputs && map->link_gains; j++)
        map->link_gains[j] = metric->warps[j].gain > 0 ? metric->warps[j].gain : 1;
}

/* A reservoir sample of the rows. */
static void draw_landmarks(job *work, const dataset *rows, random_stream *stream,
                           feature_map *map) {
    size_t *slots = scratch_new(work, map->units, 1, sizeof *slots);
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        size_t slot = row < map->units ? row : (size_t)random_below(stream, row + 1);
        if (slot < map->units)
            slots[slot] = row;
    }
    for (size_t unit = 0; unit < map->units && job_ok(work); unit++)
        metric_read_rows(work, &map->metric, rows, slots[unit % rows->rows], 1,
                         dense_row(map->table, unit));
}

feature_map *map_draw(job *work, const settings *set, const input_metric *metric,
                      const dataset *rows, const dataset *neighbours) {
    bool nystrom = setting_is(set, PARAM_METHOD, METHOD_NYSTROM);
    size_t units = setting_size(set, PARAM_N_COMPONENTS);
    feature_map *map = map_new(work, set, rows->inputs,
                               nystrom && !neighbours ? min_size(units, rows->rows) : units,
                               nystrom ? metric : NULL);
    if (!map)
        return NULL;
    scratch_mark mark = scratch_top(work);
    random_stream stream = {(uint64_t)set->values[PARAM_SEED]};
    if (nystrom)
        draw_landmarks(work, rows, &stream, map);
    else
        draw_weights(work, set, metric, rows, &stream, map);
    if (nystrom && neighbours)
        blend_landmarks(work, map, neighbours, &stream);
    scratch_release(work, mark);
    if (!dense_is_finite(map->table))
        map_reject_overflow(work);
    map_pack(work, map);
    /* The first formats store it, and what follows a transformer depends on its exact columns. */
    bool plain = !metric->warps && setting_is(set, PARAM_KERNEL, KERNEL_RBF);
    if (nystrom && (plain || set->kind == BASIS_TRANSFORMER))
        whitening_store(work, map);
    if (job_ok(work))
        return map;
    map_release(map);
    return NULL;
}
