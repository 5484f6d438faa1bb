/* A landmark that is a training row can be read back from a file. A blend of neighbours serves the
 * kernel almost as well, and is no one's row. */
#include "maps/blends.h"

#include <float.h>
#include <string.h>

#include "base/numbers.h"
#include "base/order.h"
#include "base/parallel.h"

enum {
    BLENDED = 3,           /* the landmark's own row and two neighbours */
    MAX_NEIGHBOURS = 4096, /* the rows that are searched for them, which bounds the cost */
    TILE_ROWS = 24,
};

/* From this many on, landmarks are rounded to about a byte a value. That moves them by at most this
 * share of the distance that blending moves the lower quartile of them. */
enum { MIN_ROUNDED_LANDMARKS = 256 };
static const double ROUNDING_SHARE = 0.1;
/* A file holds multiples up to 2²⁷. */
static const double LEAST_STEP = 0x1p-26;

/* Points closer than this share of the mean squared distance are copies. */
static const double COPY_SHARE = 1e-5;
/* Distances within this share of each other differ by rounding alone, and count as equal. */
static const double TIE_SHARE = 1e-5;

/* Each adds a bit or so to the secret. */
enum { SECRET_ROWS = 256 };

/* A hash of how many columns, from row to row, turn from rising to falling or change their level.
 */
uint64_t blend_secret(const dataset *rows) {
    uint64_t hash = 0;
    for (size_t i = 2; i < min_size(rows->rows, SECRET_ROWS); i++) {
        for (size_t c = 0; c < rows->schema->columns; c++) {
            double a = dataset_cell(rows, i - 2, c), b = dataset_cell(rows, i - 1, c),
                   next = dataset_cell(rows, i, c);
            hash += !column_is_quantity(&rows->schema->column[c])
                        ? b < next || b > next
                        : (b > a && b > next) || (b < a && b < next);
        }
        hash = random_raw(&(random_stream){hash});
    }
    return hash;
}

static const double *candidate(const candidates *among, size_t i) {
    return dense_row(among->rows, among->index ? among->index[i] : i);
}

static bool are_copies(const candidates *among, const double *a, const double *b) {
    return among->distance(among->context, a, b) <= among->copy_distance;
}

size_t take_neighbours(const candidates *among, double *distances, const double **taken,
                       size_t most) {
    size_t count = 1;
    while (count < most) {
        size_t best = among->count;
        double least = INFINITY;
        for (size_t i = 0; i < among->count; i++)
            if (distances[i] < least && distances[i] > among->copy_distance)
                least = distances[best = i] * (1 - TIE_SHARE);
        if (best == among->count)
            break;
        const double *row = candidate(among, best), distance = distances[best];
        bool copy = false;
        for (size_t t = 1; t < count; t++)
            copy |= are_copies(among, row, taken[t]);
        /* A row may have thousands of copies, and each would otherwise cost a search. */
        for (size_t i = best + 1; i < among->count && copy; i++)
            if (distances[i] == distance && are_copies(among, row, candidate(among, i)))
                distances[i] = INFINITY;
        distances[best] = INFINITY;
        if (!copy)
            taken[count++] = row;
    }
    return count;
}

typedef struct blending {
    dense landmarks;
    candidates points;
    panels packed;
    const double *shares; /* landmarks × BLENDED */
    double *squared_moves;
} blending;

/* The context is the number of axes. */
static double squared_distance(const void *context, const double *a, const double *b) {
    double sum = 0;
    for (size_t j = 0; j < *(const size_t *)context; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

static void blend(const blending *all, size_t unit, double *distances, double *sum) {
    size_t depth = all->landmarks.cols;
    double *landmark = dense_row(all->landmarks, unit), total = 0;
    const double *taken[BLENDED] = {landmark}, *shares = all->shares + unit * BLENDED;
    size_t count = take_neighbours(&all->points, distances, taken, BLENDED);
    memset(sum, 0, depth * sizeof *sum);
    for (size_t t = 0; t < count; t++) {
        kernels_f64()->add_scaled(sum, shares[t], taken[t], depth);
        total += shares[t];
    }
    for (size_t j = 0; j < depth; j++) {
        all->squared_moves[unit] += pow(sum[j] / total - landmark[j], 2);
        /* Single precision halves the file. */
        landmark[j] = to_float32(sum[j] / total);
    }
}

static void blend_tile(job *worker, void *context, size_t task) {
    const blending *all = context;
    const kernels *cpu = all->packed.cpu;
    size_t first = task * TILE_ROWS, count = min_size(TILE_ROWS, all->landmarks.rows - first);
    dense distances = dense_scratch(worker, count, round_up(all->points.count, cpu->panel));
    double *sum = scratch_doubles(worker, all->landmarks.cols, 1);
    for (size_t p = 0; p < panels_count(all->packed) && job_ok(worker); p++)
        cpu->compare(COMPARE_SQUARED, dense_row(all->landmarks, first), count, all->landmarks.cols,
                     panel_at(all->packed, p), cpu->panel, distances.at + p * cpu->panel,
                     distances.step);
    for (size_t i = 0; i < count && job_ok(worker); i++)
        blend(all, first + i, dense_row(distances, i), sum);
}

/* Any points serve as landmarks, so rounding them before the fit costs next to nothing. */
static void round_to_steps(feature_map *map, double *squared_moves) {
    size_t count = map->units * map->depth;
    double largest = FLT_MIN, *values = map->table.at;
    for (size_t at = 0; at < count; at++)
        largest = fmax(largest, fabs(values[at]));
    if (!all_finite(squared_moves, map->units))
        return;
    double move = sqrt(select_smallest(squared_moves, map->units, map->units / 4));
    double step = fmin(ROUNDING_SHARE * move * sqrt(12 / (double)map->depth), largest);
    map->landmark_step = ldexp(1, ilogb(fmax(step, 2 * LEAST_STEP * largest)));
    for (size_t at = 0; at < count; at++)
        values[at] = map->landmark_step * (rint(values[at] / map->landmark_step) + 0.0);
}

void blend_landmarks(job *work, feature_map *map, const dataset *rows, random_stream *stream) {
    size_t count = min_size(rows->rows, MAX_NEIGHBOURS), depth = map->depth;
    scratch_mark mark = scratch_top(work);
    double *shares = scratch_doubles(work, map->units, BLENDED);
    dense points = dense_of(scratch_doubles(work, count, depth), count, depth);
    blending all = {map->table,
                    {points, NULL, count, 0, squared_distance, &depth},
                    panels_scratch(work, kernels_f64(), depth, count),
                    shares,
                    scratch_doubles(work, map->units, 1)};
    if (job_ok(work))
        metric_read_rows(work, &map->metric, rows, 0, count, points.at);
    if (!job_ok(work))
        return;
    panels_pack(all.packed, transposed(points));
    for (size_t i = 1; i < count; i++)
        all.points.copy_distance +=
            COPY_SHARE / (double)count *
            squared_distance(&depth, dense_row(points, i), dense_row(points, i - 1));
    for (size_t i = 0; i < map->units * BLENDED; i++)
        shares[i] = blend_share(stream);
    parallel_for(work, divide_up(map->units, TILE_ROWS),
                 (double)map->units * (double)count * (3 * (double)depth + 100), blend_tile, &all);
    if (map->units >= MIN_ROUNDED_LANDMARKS && job_ok(work))
        round_to_steps(map, all.squared_moves);
    scratch_release(work, mark);
}
