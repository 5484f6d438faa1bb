/* Sampling where it matters (Bolager et al., 2023). Each unit is placed across a pair of rows
 * (a, b), drawn with probability proportional to the target's slope δ/D between them:
 *
 *     w = g·(x_b − x_a)/D²,    bias = −h − w·x_a,    D = ‖x_b − x_a‖,
 *
 * so that its argument runs from −h at a to g − h at b.
 */
#include "maps/swim.h"

enum { MIN_POOL = 4096, POOL_PER_UNIT = 8 };

static const double MIN_DISTANCE = 1e-12;

typedef struct row_pair {
    size_t from, to;
    double log_base, distance, change;
} row_pair;

typedef struct pool {
    const input_metric *metric;
    const dataset *rows;
    size_t depth;
    row_pair *pairs;
    size_t count;
    double *from, *to; /* room for a row of inputs or of targets */
} pool;

static void list_pairs(job *work, pool *p, size_t size, random_stream *stream) {
    const dataset *rows = p->rows;
    if ((double)rows->rows * (double)(rows->rows - 1) <= (double)size) {
        for (size_t a = 0; a < rows->rows; a++)
            for (size_t b = 0; b < rows->rows; b++)
                if (a != b)
                    p->pairs[p->count++] = (row_pair){
                        a, b, log(dataset_weight(rows, a)) + log(dataset_weight(rows, b)), 0, 0};
        return;
    }
    double *sums = dataset_is_weighted(rows) ? scratch_doubles(work, rows->rows, 1) : NULL;
    for (size_t i = 0; sums && i < rows->rows; i++)
        sums[i] = (i ? sums[i - 1] : 0) + dataset_weight(rows, i);
    for (; p->count < size; p->count++) {
        p->pairs[p->count].from = random_pick(stream, sums, rows->rows);
        p->pairs[p->count].to = random_pick(stream, sums, rows->rows);
    }
}

/* Euclidean, without overflow or underflow in the squares. */
static double distance_between(const double *from, const double *to, size_t count) {
    double largest = 0, squares = 0;
    for (size_t j = 0; j < count; j++)
        largest = fmax(largest, fabs(to[j] - from[j]));
    for (size_t j = 0; j < count && largest > 0; j++) {
        double share = (to[j] - from[j]) / largest;
        squares += share * share;
    }
    return largest * sqrt(squares);
}

static void read_pair(job *work, const pool *p, row_pair pair) {
    metric_read_rows(work, p->metric, p->rows, pair.from, 1, p->from);
    metric_read_rows(work, p->metric, p->rows, pair.to, 1, p->to);
}

static double target_change(const pool *p, row_pair pair) {
    if (p->rows->classes)
        return dataset_class(p->rows, pair.from) != dataset_class(p->rows, pair.to);
    dataset_targets(p->rows, pair.from, p->from);
    dataset_targets(p->rows, pair.to, p->to);
    return distance_between(p->from, p->to, p->rows->outputs);
}

static void keep_distinct_pairs(job *work, pool *p) {
    size_t kept = 0;
    for (size_t i = 0; i < p->count && job_ok(work); i++) {
        row_pair pair = p->pairs[i];
        read_pair(work, p, pair);
        pair.distance = distance_between(p->from, p->to, p->depth);
        pair.change = target_change(p, pair);
        if (!isfinite(pair.distance) || !isfinite(pair.change))
            job_reject(work, "the difference between two rows of X or y overflows float64");
        if (pair.distance > MIN_DISTANCE)
            p->pairs[kept++] = pair;
    }
    p->count = kept;
}

static void sum_masses(const pool *p, double *sums) {
    bool any_change = false;
    for (size_t i = 0; i < p->count; i++)
        any_change |= p->pairs[i].change > 0;
    double largest = -INFINITY;
    for (size_t i = 0; i < p->count; i++) {
        row_pair pair = p->pairs[i];
        sums[i] = pair.log_base + (any_change ? log(pair.change) - log(pair.distance) : 0);
        largest = fmax(largest, sums[i]);
    }
    for (size_t i = 0; i < p->count; i++)
        sums[i] = (i ? sums[i - 1] : 0) + exp(sums[i] - largest);
}

/* How a unit's argument runs from one row of its pair to the other, at scale 1. */
typedef struct sweep {
    double span;
    bool centred;
} sweep;

static sweep sweep_of(map_activation activation) {
    switch (activation) {
    case ACTIVATION_RELU: /* from 0 to 1 */
        return (sweep){1, false};
    case ACTIVATION_SIGMOID: /* from ¼ to ¾ */
        return (sweep){2 * log(3), true};
    case ACTIVATION_TANH: /* from −½ to ½ */
        break;
    }
    return (sweep){log(3), true};
}

void swim_draw(job *work, const settings *set, const input_metric *metric, const dataset *rows,
               random_stream *stream, dense table) {
    size_t size = max_size(MIN_POOL, POOL_PER_UNIT * table.rows), depth = table.cols - 1;
    pool p = {metric,
              rows,
              depth,
              scratch_new(work, size, 1, sizeof(row_pair)),
              0,
              scratch_doubles(work, max_size(depth, rows->outputs), 1),
              scratch_doubles(work, max_size(depth, rows->outputs), 1)};
    double *sums = scratch_doubles(work, size, 1);
    if (!job_ok(work))
        return;
    list_pairs(work, &p, size, stream);
    keep_distinct_pairs(work, &p);
    sum_masses(&p, sums);

    sweep across = sweep_of((map_activation)setting_size(set, PARAM_ACTIVATION));
    double span = set->values[PARAM_SCALE] * across.span;
    for (size_t unit = 0; unit < table.rows && p.count > 0; unit++) {
        row_pair pair = p.pairs[random_pick(stream, sums, p.count)];
        double *row = dense_row(table, unit);
        read_pair(work, &p, pair);
        row[depth] = across.centred ? -span / 2 : 0;
        for (size_t j = 0; j < depth; j++) {
            row[j] = (p.to[j] - p.from[j]) / pair.distance * (span / pair.distance);
            row[depth] -= row[j] * p.from[j];
        }
    }
}
