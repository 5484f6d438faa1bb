/* With sums G and H of the residuals and curvatures in each box, a grid gains Σ G²/(H + λ). Cuts
 * are chosen one at a time, each across all the boxes so far. Noise of the size that chance would
 * give is added to the gains, so that among weak cuts no one is taken again and again.
 *
 * After a cut, only the rows on its smaller side are passed over; the others' sums follow by
 * subtraction.
 */
#include "solvers/grid_search.h"

#include <math.h>
#include <string.h>

typedef float lanes __attribute__((vector_size(16)));

enum { LANES = 4, MAX_GROUPS = (1 << (MAX_CUTS - 1)) / LANES };

/* The sums of four boxes. */
typedef struct box_group {
    lanes residuals, curvatures;
} box_group;

/* A histogram is bins × groups, and only the boxes in use are ever read. */
typedef struct search {
    const binned_inputs *inputs;
    const size_t *listed;
    size_t count, groups;
    box_group **histograms;
    uint8_t *boxes;   /* per row; a set bit is the smaller side of its cut */
    row_slope *moved; /* the rows of the new boxes */
    uint8_t *offsets; /* of their boxes' residuals within a bin, in floats */
} search;

static uint8_t offset_of(size_t box) {
    return (uint8_t)(box / LANES * 2 * LANES + box % LANES);
}

static void add_rows(const search *s, size_t c, size_t moved) {
    const uint8_t *restrict bins = s->inputs->bins + s->listed[c] * s->inputs->rows;
    const row_slope *restrict rows = s->moved;
    const uint8_t *restrict offsets = s->offsets;
    float *restrict sums = (float *)s->histograms[c];
    size_t step = s->groups * 2 * LANES;
    for (size_t i = 0; i < moved; i++) {
        float *at = sums + bins[rows[i].row] * step + offsets[i];
        at[0] += rows[i].residual;
        at[LANES] += rows[i].curvature;
    }
}

/* Sums the rows that have moved to the second half of the boxes, and takes them from the first. */
static void update_histogram(const search *s, size_t c, size_t boxes, size_t moved) {
    size_t bins = s->inputs->border_counts[s->listed[c]] + 1, half = boxes / 2;
    for (size_t b = 0; b < bins && (boxes == 1 || half >= LANES); b++)
        for (size_t g = half / LANES; g < divide_up(boxes, LANES); g++)
            s->histograms[c][b * s->groups + g] = (box_group){{0}, {0}};
    add_rows(s, c, moved);
    for (size_t b = 0; b < bins; b++) {
        box_group *bin = s->histograms[c] + b * s->groups;
        for (size_t box = 0; box < half && half < LANES; box++) {
            bin->residuals[box] -= bin->residuals[half + box];
            bin->curvatures[box] -= bin->curvatures[half + box];
        }
        for (size_t g = 0; g < half / LANES; g++) {
            bin[g].residuals -= bin[half / LANES + g].residuals;
            bin[g].curvatures -= bin[half / LANES + g].curvatures;
        }
    }
}

typedef struct best_cut {
    bin_cut at;
    double gain;
} best_cut;

static void scan_borders(const search *s, size_t c, size_t boxes, const box_group *totals,
                         float penalty, double noise, random_stream *stream, best_cut *best) {
    size_t input = s->listed[c], groups = divide_up(boxes, LANES);
    box_group below[MAX_GROUPS];
    memset(below, 0, groups * sizeof *below);
    /* The sum of three random bytes is nearly normal, with mean 382 and standard deviation 128. One
     * byte, below, has 128 and 74. */
    uint64_t bits = random_raw(stream);
    double shared =
        noise * (double)((int)((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255)) - 382) / 128;
    for (size_t b = 0; b < s->inputs->border_counts[input]; b++) {
        const box_group *bin = s->histograms[c] + b * s->groups;
        lanes gains = {0};
        for (size_t g = 0; g < groups; g++) {
            lanes low = below[g].residuals += bin[g].residuals, high = totals[g].residuals - low;
            lanes low_weight = (below[g].curvatures += bin[g].curvatures) + penalty;
            lanes high_weight = totals[g].curvatures - below[g].curvatures + penalty;
            gains +=
                (low * low * high_weight + high * high * low_weight) / (low_weight * high_weight);
        }
        bits = bits * 6364136223846793005u + 1442695040888963407u;
        double gain = (double)((gains[0] + gains[1]) + (gains[2] + gains[3])) + shared +
                      noise * (double)((int)(bits >> 56) - 128) / 74;
        if (gain > best->gain)
            *best = (best_cut){{input, b}, gain};
    }
}

static bin_cut choose_cut(const search *s, size_t boxes, double penalty, double noise,
                          random_stream *stream) {
    box_group totals[MAX_GROUPS];
    memset(totals, 0, sizeof totals);
    for (size_t b = 0; b <= s->inputs->border_counts[s->listed[0]]; b++)
        for (size_t g = 0; g < divide_up(boxes, LANES); g++) {
            totals[g].residuals += s->histograms[0][b * s->groups + g].residuals;
            totals[g].curvatures += s->histograms[0][b * s->groups + g].curvatures;
        }
    best_cut best = {{s->listed[0], 0}, -INFINITY};
    for (size_t c = 0; c < s->count; c++)
        scan_borders(s, c, boxes, totals, (float)penalty, noise, stream, &best);
    return best.at;
}

/* Returns the number of rows on the smaller side. */
static size_t apply_cut(const search *s, bin_cut at, size_t level, const row_slope *rows,
                        size_t count) {
    const uint8_t *bins = s->inputs->bins + at.input * s->inputs->rows;
    size_t above = 0, moved = 0;
    for (size_t i = 0; i < count; i++)
        above += bins[rows[i].row] > at.border;
    bool flip = 2 * above > count;
    for (size_t i = 0; i < count; i++) {
        bool moves = (bins[rows[i].row] > at.border) != flip;
        s->boxes[i] |= (uint8_t)(moves << level);
        s->moved[moved] = rows[i];
        s->offsets[moved] = offset_of(s->boxes[i]);
        moved += moves;
    }
    return moved;
}

void grid_search(job *work, const binned_inputs *inputs, const size_t *listed, size_t count,
                 const row_slope *rows, size_t row_count, double penalty, size_t depth, double luck,
                 random_stream *stream, bin_cut *cuts) {
    scratch_mark mark = scratch_top(work);
    size_t groups = divide_up((size_t)1 << (depth - 1), LANES), bins = 0;
    for (size_t c = 0; c < count; c++)
        bins += inputs->border_counts[listed[c]] + 1;
    search s = {inputs,
                listed,
                count,
                groups,
                scratch_uninitialised(work, count, 1, sizeof(box_group *)),
                scratch_new(work, row_count, 1, 1),
                scratch_uninitialised(work, row_count + 1, 1, sizeof(row_slope)),
                scratch_new(work, row_count + 1, 1, 1)};
    box_group *next = scratch_uninitialised(work, bins, groups, sizeof *next);
    if (!job_ok(work))
        return;
    for (size_t c = 0; c < count; c++) {
        s.histograms[c] = next;
        next += (inputs->border_counts[listed[c]] + 1) * groups;
    }
    double squares = 0, weight = penalty;
    for (size_t i = 0; i < row_count; i++) {
        squares += (double)rows[i].residual * rows[i].residual;
        weight += rows[i].curvature;
    }
    memcpy(s.moved, rows, row_count * sizeof *rows);
    for (size_t level = 0, moved = row_count; level < depth; level++) {
        size_t boxes = (size_t)1 << level;
        for (size_t c = 0; c < count; c++)
            update_histogram(&s, c, boxes, moved);
        /* Under chance, each box gains a χ² with one degree of freedom. */
        cuts[level] = choose_cut(&s, boxes, penalty,
                                 luck * squares / weight * sqrt(2 * (double)boxes), stream);
        if (level + 1 < depth)
            moved = apply_cut(&s, cuts[level], level, rows, row_count);
    }
    scratch_release(work, mark);
}
