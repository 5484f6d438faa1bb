#include "tuning/tuned_map.h"

#include "base/order.h"
#include "base/random.h"
#include "maps/draw.h"
#include "solvers/ridge.h"

enum { PILOT_DIVISOR = 4, ROWS_PER_LANDMARK = 2 };

static const double EASY_ROW_ODDS = 0.1;
/* The pilot only has to rank the rows. */
static const double PILOT_ROUNDOFF = 1e-2, PILOT_JITTER = 1e-4;

/* SWIM's pairs should join rows that differ, however rare those are. */
static dataset favour_unusual_targets(job *work, const dataset *rows) {
    size_t outputs = rows->outputs;
    double *mean = scratch_doubles(work, outputs, 1), *targets = scratch_doubles(work, outputs, 1);
    double *weights = scratch_doubles(work, rows->rows, 1), total = 0, typical = 0;
    if (!job_ok(work))
        return *rows;
    for (size_t i = 0; i < rows->rows; i++)
        total += dataset_weight(rows, i);
    for (size_t i = 0; i < rows->rows; i++) {
        dataset_targets(rows, i, targets);
        kernels_f64()->add_scaled(mean, dataset_weight(rows, i) / total, targets, outputs);
    }
    for (size_t i = 0; i < rows->rows; i++) {
        dataset_targets(rows, i, targets);
        for (size_t r = 0; r < outputs; r++)
            weights[i] += fabs(targets[r] - mean[r]);
        typical += dataset_weight(rows, i) / total * weights[i];
    }
    for (size_t i = 0; i < rows->rows; i++)
        weights[i] = dataset_weight(rows, i) * (1 + (typical > 0 ? weights[i] / typical : 0));
    dataset favoured = *rows;
    favoured.row_weights = weights;
    return favoured;
}

/* Each pool row's squared error under a narrower model. */
static double *pilot_errors(job *work, const map_tuning *chosen, settings set) {
    const dataset *pool = &chosen->drawn.pool;
    double *squares = scratch_doubles(work, pool->rows, 1);
    scratch_mark mark = scratch_top(work);
    set.values[PARAM_N_COMPONENTS] = ceil(set.values[PARAM_N_COMPONENTS] / PILOT_DIVISOR);
    dataset landmarks = dataset_range(work, pool, 0, setting_size(&set, PARAM_N_COMPONENTS));
    feature_map *map = map_draw(work, &set, &chosen->metric, &landmarks, NULL);
    if (!map)
        return NULL;
    map->jitter = PILOT_JITTER;
    summary sums = {0};
    readout layer = readout_new(work, map, pool->outputs);
    double alpha = fmax(chosen->first_alpha, 1e-3 * chosen->drawn.typical_weight);
    ridge_system system = ridge_prepare(work, map, pool, alpha, PILOT_ROUNDOFF, &sums);
    ridge_system_assign(work, &system, ridge_system_slopes(work, &system), &layer);
    dense scores =
        dense_of(scratch_doubles(work, pool->rows, pool->outputs), pool->rows, pool->outputs);
    double *targets = scratch_doubles(work, pool->outputs, 1);
    readout_score_rows(work, &layer, map, pool, 0, scores);
    for (size_t i = 0; i < pool->rows && job_ok(work); i++) {
        dataset_targets(pool, i, targets);
        for (size_t r = 0; r < pool->outputs; r++)
            squares[i] += pow(dense_row(scores, i)[r] - targets[r], 2);
    }
    summary_free(&sums);
    readout_free(&layer);
    map_release(map);
    scratch_release(work, mark);
    return squares;
}

/* Landmarks do most good near the boundaries between classes, where a narrower model errs. */
static dataset hard_rows(job *work, const map_tuning *chosen, const settings *set) {
    const dataset *pool = &chosen->drawn.pool;
    size_t width = setting_size(set, PARAM_N_COMPONENTS);
    const double *squares = pilot_errors(work, chosen, *set);
    weighted_value *keys = scratch_new(work, pool->rows, 1, sizeof *keys);
    size_t *rows = scratch_new(work, width, 1, sizeof *rows);
    if (!job_ok(work))
        return *pool;
    double mean = 0;
    for (size_t i = 0; i < pool->rows; i++)
        mean += squares[i] / (double)pool->rows;
    random_stream stream = {(uint64_t)set->values[PARAM_SEED]};
    for (size_t i = 0; i < pool->rows; i++) {
        double odds = EASY_ROW_ODDS + (mean > 0 ? pow(squares[i] / mean, 2) : 0);
        keys[i] = (weighted_value){-log(random_uniform(&stream)) / odds, (double)i};
    }
    sort_weighted(keys, pool->rows);
    for (size_t i = 0; i < width; i++)
        rows[i] = (size_t)keys[i].weight;
    return dataset_subset(work, pool, rows, width, NULL);
}

bool units_see_targets(const map_tuning *chosen, const settings *set) {
    const dataset *pool = &chosen->drawn.pool;
    return chosen->metric.warps &&
           (setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM) ||
            (map_kind_of(set)->has_landmarks && pool->classes && set->kind != BASIS_TRANSFORMER &&
             ROWS_PER_LANDMARK * setting_size(set, PARAM_N_COMPONENTS) <= pool->rows));
}

feature_map *draw_tuned_map(job *work, const map_tuning *chosen, const settings *set) {
    const sample *drawn = &chosen->drawn;
    size_t width = setting_size(set, PARAM_N_COMPONENTS);
    /* A map whose settings are all given does not depend on any tuning. */
    dataset source = chosen->metric.warps ? chosen->rows : *chosen->given_rows;
    if (units_see_targets(chosen, set))
        source = setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM)
                     ? favour_unusual_targets(work, &drawn->pool)
                     : hard_rows(work, chosen, set);
    else if (chosen->metric.warps && width <= drawn->pool.rows)
        source = dataset_range(work, &drawn->pool, 0, width);
    const dataset *neighbours = chosen->metric.warps ? &drawn->pool : NULL;
    return job_ok(work) ? map_draw(work, set, &chosen->metric, &source, neighbours) : NULL;
}
