/* Nyström: a kernel between the input and each of some landmarks. See also whitening.h. */
#include "base/build.h"
#include "maps/map.h"

unit_shape kernel_shape(map_kernel kernel, double gamma) {
    if (kernel == KERNEL_MATERN32)
        return (unit_shape){COMPARE_SQUARED, CURVE_MATERN, 6 * gamma};
    return (unit_shape){kernel == KERNEL_LAPLACE ? COMPARE_ABSOLUTE : COMPARE_SQUARED, CURVE_DECAY,
                        gamma};
}

static unit_shape shape(const settings *set, size_t units) {
    (void)units;
    return kernel_shape((map_kernel)setting_size(set, PARAM_KERNEL), set->values[PARAM_GAMMA]);
}

/* A reservoir sample of the rows. */
static void draw(job *work, const settings *set, const input_metric *metric, const dataset *rows,
                 random_stream *stream, feature_map *map) {
    (void)set;
    (void)metric; /* the map has its own copy */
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

const map_kind NYSTROM_MAP = {.has_landmarks = true, .shape = shape, .draw = UNLESS_SCORING(draw)};
