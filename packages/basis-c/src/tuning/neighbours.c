/* Cuts the points in two across their longest direction, again and again. */
#include "tuning/neighbours.h"

#include <math.h>
#include <string.h>

#include "base/order.h"
#include "base/random.h"

enum { POWER_STEPS = 4 };

typedef struct grouping {
    dense points;
    size_t *order, count, blocks;
    weighted_value *positions; /* along the direction, with the row number as the tie-breaker */
    double *direction, *next;
} grouping;

static void sort_along_longest_direction(const grouping *g, size_t *rows, size_t count) {
    const kernels *cpu = kernels_f64();
    size_t depth = g->points.cols;
    for (size_t c = 0; c < depth; c++)
        g->direction[c] = 1 + 1 / (PI + (double)c);
    for (int step = 0; step < POWER_STEPS; step++) {
        double mean = 0;
        for (size_t i = 0; i < count; i++) {
            double position = cpu->dot(dense_row(g->points, rows[i]), g->direction, depth);
            g->positions[i] = (weighted_value){position, (double)rows[i]};
            mean += position / (double)count;
        }
        memset(g->next, 0, depth * sizeof *g->next);
        for (size_t i = 0; i < count; i++)
            cpu->add_scaled(g->next, g->positions[i].value - mean, dense_row(g->points, rows[i]),
                            depth);
        double length = sqrt(cpu->dot(g->next, g->next, depth));
        for (size_t c = 0; c < depth && length > 0 && isfinite(length); c++)
            g->direction[c] = g->next[c] / length;
    }
    sort_weighted(g->positions, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = (size_t)g->positions[i].weight;
}

static void divide(const grouping *g, size_t first_block, size_t end_block) {
    if (end_block - first_block < 2)
        return;
    size_t first = part_start(g->count, g->blocks, first_block);
    size_t middle_block = (first_block + end_block) / 2;
    sort_along_longest_direction(g, g->order + first,
                                 part_start(g->count, g->blocks, end_block) - first);
    divide(g, first_block, middle_block);
    divide(g, middle_block, end_block);
}

void group_neighbours(job *work, dense points, size_t *order, size_t count, size_t blocks) {
    scratch_mark mark = scratch_top(work);
    grouping g = {points,
                  order,
                  count,
                  blocks,
                  scratch_new(work, count, 1, sizeof(weighted_value)),
                  scratch_doubles(work, points.cols, 1),
                  scratch_doubles(work, points.cols, 1)};
    if (job_ok(work))
        divide(&g, 0, blocks);
    scratch_release(work, mark);
}
