#include "maps/weights.h"

dense weights_begin(job *work, const input_metric *metric, const feature_map *map) {
    return metric->warps ? dense_scratch(work, map->units, metric_depth(metric, map->inputs) + 1)
                         : map->table;
}

void weights_draw_gaussian(random_stream *stream, double spread, double unit, double low,
                           double range, dense drawn) {
    size_t depth = drawn.cols - 1;
    for (size_t i = 0; i < drawn.rows; i++) {
        double *row = dense_row(drawn, i);
        for (size_t j = 0; j < depth; j++)
            row[j] = spread * random_normal(stream);
        row[depth] = unit * (low + range * random_uniform(stream));
    }
}

/* b + w·v, with v linear in x, as b′ + w′·x. */
void weights_end(const input_metric *metric, dense drawn, feature_map *map) {
    if (!metric->warps)
        return;
    dense table = map->table;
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
