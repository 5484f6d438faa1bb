#include "solvers/float32.h"

#include "solvers/block.h"

enum { PROBE_ROWS = 48 };

static bool moderate(double value) {
    return value == 0 || (fabs(value) > 1e-12 && fabs(value) < 1e12);
}

bool suits_float32(job *work, const feature_map *map, const dataset *rows) {
    scratch_mark mark = scratch_top(work);
    size_t count = min_size(PROBE_ROWS, rows->rows), chosen[PROBE_ROWS];
    for (size_t i = 0; i < count; i++)
        chosen[i] = part_start(rows->rows, count, i);
    dataset probe = dataset_subset(work, rows, chosen, count, NULL);
    working_map source = working_map_for(work, map, ALL_FLOAT32, rows);
    summary shape = {.origin = scratch_doubles(work, map->width + rows->outputs, 1),
                     .moments.cols = map->width + rows->outputs};
    block b = block_new(work, &source, &shape, true, count);
    feature_tile exact = tile_new(work, map, count);
    bool suits = tile_fill(work, map, &probe, 0, count, &exact);
    if (suits)
        block_read(work, &b, &probe, 0, count);
    size_t width = kernels_f32()->panel;
    double error = 0, variation = 0;
    for (size_t j = 0; j < map->units && suits; j++) {
        if (j % width == 0)
            block_expand_panel(work, &b, j / width);
        const float *column = (float *)panel_at(b.features, j / width) + j % width;
        for (size_t i = 0; i < count; i++) {
            error += fabs(column[i * width] - dense_row(exact.raw, i)[j]);
            variation += fabs(dense_row(exact.raw, i)[j] - exact.raw.at[j]);
        }
    }
    for (size_t j = 0; j < b.tail.cols && suits; j++) {
        double largest = 0;
        for (size_t i = 0; i < count; i++)
            largest = fmax(largest, fabs(dense_row(b.tail, i)[j]));
        suits = moderate(largest);
    }
    suits = suits && moderate(b.weight) && moderate(variation) && error <= 1e-4 * variation;
    scratch_release(work, mark);
    return suits;
}
