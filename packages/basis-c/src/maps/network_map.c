/* One hidden layer, activation(b + w·x): alone in an ELM, and beside the inputs in an RVFL. */
#include "base/build.h"
#include "maps/swim.h"
#include "maps/weights.h"

static curve curve_of(map_activation activation) {
    switch (activation) {
    case ACTIVATION_RELU:
        return CURVE_RELU;
    case ACTIVATION_SIGMOID:
        return CURVE_SIGMOID;
    case ACTIVATION_TANH:
        break;
    }
    return CURVE_TANH;
}

static unit_shape shape(const settings *set, size_t units) {
    (void)units;
    return (unit_shape){COMPARE_AFFINE,
                        curve_of((map_activation)setting_size(set, PARAM_ACTIVATION)), 1};
}

static void draw(job *work, const settings *set, const input_metric *metric, const dataset *rows,
                 random_stream *stream, feature_map *map) {
    dense drawn = weights_begin(work, metric, map);
    double scale = set->values[PARAM_SCALE];
    if (!job_ok(work))
        return;
    if (setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM))
        swim_draw(work, set, metric, rows, stream, drawn);
    else
        weights_draw_gaussian(stream, scale / sqrt((double)(drawn.cols - 1)), scale, -1, 2, drawn);
    weights_end(metric, drawn, map);
    if (metric->warps && map->kind->has_links)
        map->link_gains = memory_doubles(work, map->inputs, 1);
    /* An ignored column may take any scale if it is constant. */
    for (size_t j = 0; j < map->inputs && map->link_gains; j++)
        map->link_gains[j] = metric->warps[j].gain > 0 ? metric->warps[j].gain : 1;
}

const map_kind ELM_MAP = {.shape = shape, .draw = UNLESS_SCORING(draw)};
const map_kind RVFL_MAP = {.has_links = true, .shape = shape, .draw = UNLESS_SCORING(draw)};

feature_map *network_map_new(job *work, size_t inputs, size_t units, const input_metric *metric) {
    settings set = settings_default(BASIS_REGRESSOR);
    set.values[PARAM_METHOD] = METHOD_ELM;
    return map_new(work, &set, inputs, units, metric);
}
