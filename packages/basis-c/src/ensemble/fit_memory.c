/* One narrow Gaussian bump per cluster, with the value that a random effect would have:
 *
 *     c = Σ ω·κ·residual / (Σ ω·κ²·curvature + λ),
 *
 * where λ is the variance within clusters over that between them. Bumps hardly overlap, so each is
 * fitted alone. A bump stands a little off its cluster, so that the file holds no row.
 */
#include "ensemble/fit_memory.h"

#include "base/numbers.h"
#include "base/random.h"
#include "ensemble/embedding.h"
#include "ensemble/entrant.h"
#include "tuning/columns.h"

enum { MAX_BUMPS = 2048 };

/* Shares of the usual distance from a cluster to the nearest other. */
static const double BUMP_WIDTH = 0.25, BUMP_OFFSET = 0.1;
static const double LEAST_LIKENESS = 0.1;

static size_t count_groups(const folds *split, size_t rows, size_t *starts) {
    size_t count = 0;
    for (size_t i = 0; i < rows; i++)
        if (i == 0 || split->groups[i] != split->groups[i - 1])
            starts[count++] = i;
    starts[count] = rows;
    return count;
}

/* The lower quartile of the distances from a centre to the nearest other. */
static double usual_distance(job *work, dense centres) {
    weighted_value *nearest = scratch_new(work, centres.rows, 1, sizeof *nearest);
    for (size_t a = 0; a < centres.rows && job_poll(work); a++) {
        nearest[a].value = INFINITY;
        for (size_t b = 0; b < centres.rows; b++) {
            double square = 0;
            for (size_t j = 0; j < centres.cols; j++)
                square += (dense_row(centres, a)[j] - dense_row(centres, b)[j]) *
                          (dense_row(centres, a)[j] - dense_row(centres, b)[j]);
            nearest[a].value = a == b ? nearest[a].value : fmin(nearest[a].value, square);
        }
    }
    if (!job_ok(work))
        return 0;
    sort_weighted(nearest, centres.rows);
    return sqrt(nearest[centres.rows / 4].value);
}

static feature_map *place_bumps(job *work, const workset *w, const dataset *rows,
                                const size_t *starts, size_t count) {
    size_t depth = rows->inputs;
    input_metric metric = {standard_warps(work, rows, false), {0}};
    dense centres = dense_scratch(work, count, depth);
    double *point = scratch_doubles(work, depth, 1);
    for (size_t g = 0; g < count; g++)
        for (size_t i = starts[g]; i < starts[g + 1] && job_ok(work); i++) {
            metric_read_rows(work, &metric, rows, i, 1, point);
            kernels_f64()->add_scaled(dense_row(centres, g),
                                      1 / (double)(starts[g + 1] - starts[g]), point, depth);
        }
    double distance = usual_distance(work, centres);
    settings set = *w->set;
    set.values[PARAM_METHOD] = METHOD_NYSTROM;
    set.values[PARAM_KERNEL] = KERNEL_RBF;
    set.values[PARAM_GAMMA] = 0.5 / pow(BUMP_WIDTH * distance, 2);
    feature_map *map = distance > 1e-6 ? map_new(work, &set, depth, count, &metric) : NULL;
    random_stream stream = {w->on.seed ^ (uint64_t)(to_float32(distance) * 0x1p20)};
    for (size_t g = 0; g < count && map; g++) {
        for (size_t j = 0; j < depth; j++)
            point[j] = random_normal(&stream);
        double step = BUMP_OFFSET * distance / sqrt(kernels_f64()->dot(point, point, depth));
        for (size_t j = 0; j < depth; j++)
            dense_row(map->table, g)[j] = to_float32(dense_row(centres, g)[j] + step * point[j]);
    }
    if (map)
        map_pack(work, map);
    return map;
}

static void fit_bumps(job *work, const workset *w, const dataset *rows, const size_t *starts,
                      dense residuals, dense curvatures, double shrinkage, member *part) {
    size_t outputs = residuals.cols;
    feature_tile tile = tile_new(work, part->map, 1);
    double *weights = scratch_doubles(work, outputs, 1);
    for (size_t g = 0; g < part->map->units && job_poll(work); g++) {
        for (size_t r = 0; r < outputs; r++)
            weights[r] = shrinkage * dense_row(curvatures, starts[g])[r];
        for (size_t i = starts[g];
             i < starts[g + 1] && tile_fill(work, part->map, rows, i, 1, &tile); i++)
            for (size_t r = 0; r < outputs; r++) {
                double bump = tile.raw.at[g], weighted = w->on.weights[i] * bump;
                dense_row(part->layer.slopes, r)[g] += weighted * dense_row(residuals, i)[r];
                weights[r] += weighted * bump * dense_row(curvatures, i)[r];
            }
        /* One Newton step from a confident mistake would go much too far. */
        double limit = w->on.loss == LOSS_SQUARED ? INFINITY : 3;
        for (size_t r = 0; r < outputs; r++) {
            double *value = dense_row(part->layer.slopes, r) + g;
            *value = fmax(-limit, fmin(*value / (weights[r] + 1e-12), limit));
        }
    }
    readout_fold(work, &part->layer, part->map);
}

member fit_memory(job *work, const workset *w, const member_sum *sum) {
    const folded_targets *on = &w->on;
    size_t rows = w->rows.rows, outputs = on->targets.cols;
    scratch_mark mark = scratch_top(work);
    dense scores = scores_scratch(work, rows, outputs),
          residuals = scores_scratch(work, rows, outputs),
          curvatures = scores_scratch(work, rows, outputs);
    size_t *starts = scratch_new(work, rows + 1, 1, sizeof *starts);
    if (job_ok(work))
        sum_scores(work, sum, &w->rows, 0, scores);
    if (!job_ok(work))
        return (member){0};
    for (size_t i = 0; i < rows; i++) {
        kernels_f64()->add_scaled(dense_row(scores, i), 1, on->base, outputs);
        loss_slopes(on->loss, outputs, dense_row(scores, i), dense_row(on->targets, i),
                    dense_row(residuals, i), dense_row(curvatures, i));
    }
    double likeness = intraclass_correlation(&on->split, rows, residuals.at, outputs);
    size_t count = min_size(count_groups(&on->split, rows, starts), MAX_BUMPS);
    member part = {.kind = &MAP_MEMBER, .outputs = outputs};
    if (likeness >= LEAST_LIKENESS) {
        workset strong = workset_strong(work, w);
        strong = workset_unconstrained(work, &strong);
        part.axes = embedding_new(work, &strong).axes;
        dataset view = member_view(&part, &w->rows);
        part.map = job_ok(work) && view.inputs ? place_bumps(work, w, &view, starts, count) : NULL;
        part.layer = part.map ? readout_new(work, part.map, outputs) : (readout){0};
        if (part.map && job_ok(work))
            fit_bumps(work, w, &view, starts, residuals, curvatures, (1 - likeness) / likeness,
                      &part);
    }
    if (!part.map)
        member_free(&part);
    scratch_release(work, mark);
    return part;
}
