/* Random Fourier features: √(2/m)·cos(b + w·x), whose products estimate the RBF kernel. */
#include "base/build.h"
#include "maps/weights.h"

static unit_shape shape(const settings *set, size_t units) {
    (void)set;
    return (unit_shape){COMPARE_AFFINE, CURVE_COS, sqrt(2 / (double)units)};
}

static void draw(job *work, const settings *set, const input_metric *metric, const dataset *rows,
                 random_stream *stream, feature_map *map) {
    (void)rows;
    dense drawn = weights_begin(work, metric, map);
    if (!job_ok(work))
        return;
    weights_draw_gaussian(stream, sqrt(2 * set->values[PARAM_GAMMA]), 2 * PI, 0, 1, drawn);
    weights_end(metric, drawn, map);
}

const map_kind FOURIER_MAP = {.shape = shape, .draw = UNLESS_SCORING(draw)};
