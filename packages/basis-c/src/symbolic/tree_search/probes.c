/* Inputs that new rows may well have, on which a formula must stay regular. */
#include "base/memory.h"
#include "base/order.h"
#include "base/sizes.h"
#include "symbolic/tree_search/sample.h"

/* How far a probe lies from a row, in differences between two other rows. */
static const double PROBE_STEP = 0.3;
/* A probe stays within this share of a column's range above it, and a positive one above this share
 * of its least value. */
static const double PROBE_MARGIN = 0.05, PROBE_FLOOR = 0.9;
/* How far an edge lies outside a column's range, as a share of that: about as far as the next
 * few dozen rows of a small table reach. */
static const double EDGE_MARGIN = 0.1;

/* The rows nearest to each end of a column, which are moved beyond it. */
enum { EDGE_ROWS = 3 };

static bool draw_probes(job *work, samples *data, random_stream *stream) {
    const sample *from = &data->main;
    sample *probes = &data->probes;
    if (!sample_allocate(work, probes, max_size((size_t)from->rows, SAMPLE_TILE),
                         data->facts.count))
        return false;
    for (int i = 0; i < probes->rows; i++) {
        uint64_t to = random_below(stream, (uint64_t)from->rows);
        uint64_t away = random_below(stream, (uint64_t)from->rows);
        for (int j = 0; j < data->facts.count; j++) {
            const column_facts *column = &data->facts.columns[j];
            const double *x = from->x + j * from->stride;
            double margin = PROBE_MARGIN * (column->high - column->low), start = x[i % from->rows];
            double value =
                set_has(data->facts.positive, j)
                    ? fmax(start * pow(x[to] / x[away], PROBE_STEP), PROBE_FLOOR * column->low)
                    : fmax(start + PROBE_STEP * (x[to] - x[away]), column->low);
            probes->x[j * probes->stride + i] = fmin(value, column->high + margin);
        }
    }
    sample_complete(probes, data->facts.count);
    return true;
}

/* A column that never goes below zero is taken to stay so, and a positive one to at most halve. */
static double beyond(const column_facts *column, bool upper) {
    double margin = EDGE_MARGIN * (column->high - column->low);
    if (upper)
        return column->high + margin;
    return column->low >= 0 ? fmax(column->low - margin, column->low / 2) : column->low - margin;
}

static bool draw_edges(job *work, samples *data) {
    const sample *from = &data->main;
    sample *edges = &data->edges;
    int columns = data->facts.count, row = 0;
    weighted_value *order = scratch_new(work, (size_t)from->rows, 1, sizeof *order);
    if (!order ||
        !sample_allocate(work, edges, max_size((size_t)columns * 2 * EDGE_ROWS * EDGE_POINTS, 1),
                         columns))
        return false;
    for (int j = 0; j < columns; j++) {
        for (int i = 0; i < from->rows; i++)
            order[i] = (weighted_value){from->x[j * from->stride + i], i};
        sort_weighted(order, (size_t)from->rows);
        for (int k = 0; k < 2 * EDGE_ROWS; k++) {
            int rank = k / 2 % from->rows;
            int source = (int)order[k % 2 ? from->rows - 1 - rank : rank].weight;
            double path =
                beyond(&data->facts.columns[j], k % 2) - from->x[j * from->stride + source];
            for (int point = 0; point < EDGE_POINTS; point++, row++) {
                for (int other = 0; other < columns; other++)
                    edges->x[other * edges->stride + row] = from->x[other * from->stride + source];
                edges->x[j * edges->stride + row] += path * point / (EDGE_POINTS - 1);
            }
        }
    }
    sample_complete(edges, columns);
    return true;
}

bool probes_draw(job *work, samples *data, random_stream *stream) {
    return draw_probes(work, data, stream) && draw_edges(work, data);
}
