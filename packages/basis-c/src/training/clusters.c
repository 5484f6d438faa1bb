/* Count a row's neighbours within each radius. Clusters show as a plateau: nearly every row has a
 * neighbour within r, and hardly any more within 2r. Columns with few values make plateaus too, but
 * those remain when each column is shuffled on its own.
 */
#include "training/clusters.h"

#include "base/random.h"
#include "linalg/triangular.h"

enum {
    PROBES = 48,
    MAX_PROBED_ROWS = 1 << 13,
    MIN_CLUSTERS = 12,
    MAX_DIMENSIONS = 64,
    /* Radii in steps of 2^(1/4), from 2^-14 to 2^2 of the root mean square distance. */
    STEPS_PER_DOUBLING = 4,
    RADII = 16 * STEPS_PER_DOUBLING,
};

/* The squared radii that are searched, where the mean squared distance between rows is 1. */
static const double LEAST_SQUARE = 0x1p-28, MAX_SQUARE = 0.25;
/* On a plateau, this share of rows has a neighbour, doubling the radius multiplies the neighbours
 * by no more than this, and with each column shuffled only this share of them is left. */
static const double LEAST_COVERED = 0.6, PLATEAU_GROWTH = 1.35, CHANCE_SHARE = 0.2;
/* Slopes within clusters matter if they explain this share of what varies there, and are steep if
 * they would spread y this many times as far as it does spread. */
static const double LEAST_DETAIL = 0.25, STEEP_SPREAD = 3;
/* The most operations that comparing each row with each cluster may take. */
static const double MAX_COMPARISONS = 2e10;

/* Dimensions × rows, with a mean squared distance near 1. A level's number is its coordinate. */
static dense standard_points(job *work, const training_set *w) {
    size_t rows = w->rows.rows, used = 0;
    dense points = dense_scratch(work, min_size(w->count, MAX_DIMENSIONS), rows);
    for (const training_variable *of = w->variables;
         of < w->variables + w->count && used < points.rows && points.at; of++) {
        double *column = dense_row(points, used), mean = 0, squares = 0;
        if (of->of.kind > VARIABLE_LEVEL || of->distinct_count < 2)
            continue;
        for (size_t i = 0; i < rows; i++) {
            double value = isnan(of->values[i]) ? of->median : of->values[i];
            column[i] = (value - of->low) / (of->high - of->low);
            mean += column[i] / (double)rows;
        }
        for (size_t i = 0; i < rows; i++)
            squares += pow(column[i] -= mean, 2) / (double)rows;
        for (size_t i = 0; i < rows; i++)
            column[i] /= sqrt(2 * squares * (double)points.rows);
        /* A copy of a column would make its ties look like more than chance. */
        bool copied = false;
        for (size_t j = 0; j < used && !copied; j++)
            copied = fabs(kernels_f64()->dot(dense_row(points, j), column, rows)) * 2 *
                         (double)points.rows >
                     (1 - 1e-9) * (double)rows;
        used += !copied;
    }
    points.rows = used;
    return points;
}

static void distances_from(dense points, size_t row, size_t count, double *restrict squares) {
    for (size_t i = 0; i < count; i++)
        squares[i] = 0;
    for (size_t j = 0; j < points.rows; j++) {
        const double *restrict column = dense_row(points, j), origin = column[row];
        for (size_t i = 0; i < count; i++)
            squares[i] += (column[i] - origin) * (column[i] - origin);
    }
}

static double square_at(size_t step) {
    return LEAST_SQUARE * exp2(2 * (double)step / STEPS_PER_DOUBLING);
}

/* Per radius: the mean number of neighbours, and the share of rows that have any. */
typedef struct neighbour_counts {
    double neighbours[RADII], covered[RADII];
} neighbour_counts;

static neighbour_counts count_neighbours(dense points, size_t count, double *squares) {
    neighbour_counts found = {{0}, {0}};
    size_t probes = min_size(PROBES, count);
    for (size_t probe = 0; probe < probes; probe++) {
        size_t nearest = RADII - 1;
        distances_from(points, probe, count, squares);
        for (size_t i = 0; i < count; i++) {
            /* Most rows are far away, and no plateau lies there. */
            if (i == probe || squares[i] > MAX_SQUARE)
                continue;
            size_t step =
                (size_t)ceil(log2(fmax(squares[i] / LEAST_SQUARE, 1)) * STEPS_PER_DOUBLING / 2);
            found.neighbours[step] += 1 / (double)probes;
            nearest = min_size(nearest, step);
        }
        found.covered[nearest] += 1 / (double)probes;
    }
    for (size_t step = 1; step < RADII; step++) {
        found.neighbours[step] += found.neighbours[step - 1];
        found.covered[step] += found.covered[step - 1];
    }
    return found;
}

/* The step in the middle of the flattest plateau, or RADII. At its upper end, clusters that lie
 * near each other would be joined, and their differences taken for detail within one cluster. */
static size_t find_plateau(const neighbour_counts *seen, size_t count) {
    size_t first = RADII, last = RADII;
    double least = PLATEAU_GROWTH;
    for (size_t step = 0; square_at(step + STEPS_PER_DOUBLING) <= MAX_SQUARE; step++) {
        double growth = seen->neighbours[step + STEPS_PER_DOUBLING] / seen->neighbours[step];
        if (seen->covered[step] >= LEAST_COVERED && growth <= least &&
            MIN_CLUSTERS * (seen->neighbours[step] + 1) <= (double)count) {
            first = growth == least && step == last + 1 ? first : step;
            last = step;
            least = growth;
        }
    }
    return (first + last) / 2;
}

static double chance_neighbours(job *work, dense points, size_t count, size_t step,
                                double *squares) {
    scratch_mark mark = scratch_top(work);
    dense shuffled = dense_scratch_copy(work, dense_block(points, 0, 0, points.rows, count));
    random_stream stream = {0};
    for (size_t j = 0; j < shuffled.rows && shuffled.at; j++)
        random_shuffle(&stream, dense_row(shuffled, j), count, sizeof(double));
    double neighbours =
        shuffled.at ? count_neighbours(shuffled, count, squares).neighbours[step] : INFINITY;
    scratch_release(work, mark);
    return neighbours;
}

/* Each row that has no cluster yet starts one, with all the free rows near it. */
static size_t gather(job *work, dense points, double limit, double *squares, size_t *groups) {
    size_t rows = points.cols, count = 0;
    for (size_t i = 0; i < rows; i++)
        groups[i] = SIZE_MAX;
    for (size_t leader = 0; leader < rows; leader++) {
        if (groups[leader] != SIZE_MAX)
            continue;
        if (!job_poll(work) || (double)count * (double)rows * (double)points.rows > MAX_COMPARISONS)
            return 0;
        distances_from(dense_block(points, 0, leader, points.rows, rows - leader), 0, rows - leader,
                       squares);
        for (size_t i = leader; i < rows; i++)
            groups[i] = groups[i] == SIZE_MAX && squares[i - leader] <= limit ? count : groups[i];
        count++;
    }
    return count;
}

/* The first rows' points and targets, less their cluster's means. */
static dense deviations(job *work, const training_set *w, dense points, size_t rows,
                        const grouping *found, size_t *present) {
    size_t depth = points.rows, outputs = w->on.targets.cols;
    dense values = dense_scratch(work, rows, depth + outputs),
          sums = dense_scratch(work, min_size(found->count, rows), depth + outputs);
    double *counts = scratch_doubles(work, sums.rows, 1);
    for (size_t i = 0; i < rows && job_ok(work); i++) {
        double *row = dense_row(values, i);
        for (size_t j = 0; j < values.cols; j++)
            row[j] = j < depth ? dense_row(points, j)[i] : dense_row(w->on.targets, i)[j - depth];
        kernels_f64()->add_scaled(dense_row(sums, found->groups[i]), 1, row, values.cols);
        *present += counts[found->groups[i]]++ == 0;
    }
    for (size_t i = 0; i < rows && job_ok(work); i++)
        kernels_f64()->add_scaled(dense_row(values, i), -1 / counts[found->groups[i]],
                                  dense_row(sums, found->groups[i]), values.cols);
    return values;
}

/* Clusters may be regimes, such as a machine's speeds, and not repeats of one thing. Then the
 * signal lies in the small differences within them, which folds of whole clusters would hide. */
static bool holds_detail(job *work, const training_set *w, dense points, size_t rows,
                         const grouping *found) {
    size_t depth = points.rows, present = 0;
    dense values = deviations(work, w, points, rows, found, &present);
    dense gram = dense_scratch(work, values.cols, values.cols);
    double *slopes = scratch_doubles(work, depth, 1), free_rows = (double)(rows - present);
    if (!job_ok(work))
        return false;
    dense_multiply(work, gram, 1, transposed(values), as_is(values), rows);
    for (size_t j = 0; j < depth; j++)
        dense_row(gram, j)[j] += LEAST_SQUARE;
    dense factor = dense_block(gram, 0, 0, depth, gram.cols);
    if (free_rows < 8 * (double)depth || !cholesky(work, factor))
        return false;
    double within = 0, explained = 0, spread = 0, variance = 0;
    for (size_t r = depth; r < gram.cols; r++) {
        for (size_t j = 0; j < depth; j++)
            slopes[j] = dense_row(factor, j)[r];
        within += dense_row(gram, r)[r];
        explained += kernels_f64()->dot(slopes, slopes, depth);
        solve_rows(factor, dense_of(slopes, 1, depth));
        spread += kernels_f64()->dot(slopes, slopes, depth) / (2 * (double)depth);
        double mean = 0;
        for (size_t i = 0; i < rows; i++)
            mean += dense_row(w->on.targets, i)[r - depth] / (double)rows;
        for (size_t i = 0; i < rows; i++)
            variance += pow(dense_row(w->on.targets, i)[r - depth] - mean, 2) / (double)rows;
    }
    return explained > (LEAST_DETAIL + (double)depth / free_rows) * within &&
           spread > pow(STEEP_SPREAD, 2) * variance;
}

grouping find_clusters(job *work, const training_set *w) {
    size_t rows = w->rows.rows, probed = min_size(rows, MAX_PROBED_ROWS), count = 0;
    size_t *groups = scratch_uninitialised(work, rows, 1, sizeof *groups);
    scratch_mark mark = scratch_top(work);
    dense points = standard_points(work, w);
    double *squares = scratch_doubles(work, rows, 1);
    if (job_ok(work) && points.rows > 1) {
        neighbour_counts seen = count_neighbours(points, probed, squares);
        size_t step = find_plateau(&seen, probed);
        if (step < RADII && chance_neighbours(work, points, probed, step, squares) <
                                CHANCE_SHARE * seen.neighbours[step])
            count = gather(work, points, square_at(step + STEPS_PER_DOUBLING / 2), squares, groups);
    }
    grouping found = {.groups = groups, .count = count, .alike = true};
    bool repeats = count >= MIN_CLUSTERS && !holds_detail(work, w, points, probed, &found);
    scratch_release(work, mark);
    return repeats ? found : (grouping){0};
}
