#include "tuning/recipe.h"

#include "base/numbers.h"
#include "base/order.h"
#include "tuning/tuned_map.h"
#include "validation/left_out.h"

/* Alpha is the ratio of the noise to the prior variance, which more rows than these hardly move. */
enum { ALPHA_ROWS = 1 << 14, ALPHA_ROWS_PER_FEATURE = 16 };

static bool require_memory(job *work, const settings *set, const dataset *rows) {
    bool nystrom = map_kind_of(set)->has_landmarks;
    double units = set->values[PARAM_N_COMPONENTS], inputs = (double)rows->inputs;
    if (nystrom)
        units = fmin(units, (double)rows->rows);
    double width = units + (map_kind_of(set)->has_links ? inputs : 0);
    double squares = (nystrom ? 3 : 0) + (set->kind == BASIS_TRANSFORMER ? 0 : 2);
    return memory_require(
        work, sizeof(double) *
                  (2 * units * (inputs + 1) + squares * width * (width + (double)rows->outputs)));
}

/* The sample's rows, and about `count` others. */
static dataset around_sample(job *work, const map_tuning *chosen, size_t count) {
    const dataset *all = &chosen->rows, *drawn = &chosen->drawn.rows;
    size_t *index = scratch_new(work, drawn->rows + count, 1, sizeof *index), used = drawn->rows;
    double *weights = scratch_doubles(work, drawn->rows + count, 1);
    weighted_value *order = scratch_new(work, drawn->rows, 1, sizeof *order);
    double *sorted = scratch_doubles(work, drawn->rows, 1);
    if (!job_ok(work))
        return *all;
    for (size_t i = 0; i < drawn->rows; i++) {
        order[i].value = (double)(index[i] = dataset_source_row(drawn, i));
        weights[i] = dataset_weight(drawn, i);
    }
    sort_weighted(order, drawn->rows);
    for (size_t i = 0; i < drawn->rows; i++)
        sorted[i] = order[i].value;
    random_stream stream = {(uint64_t)chosen->resolved.values[PARAM_SEED]};
    for (size_t part = 0; part < count; part++) {
        size_t first = part_start(all->rows, count, part),
               row = first +
                     (size_t)random_below(&stream, part_start(all->rows, count, part + 1) - first),
               source = dataset_source_row(all, row),
               at = sorted_position(sorted, drawn->rows, (double)source);
        if (at == drawn->rows || sorted[at] != (double)source) {
            index[used] = source;
            weights[used++] = dataset_weight(all, row);
        }
    }
    dataset subset = *all;
    subset.rows = used;
    subset.index = index;
    subset.row_weights = weights;
    return subset;
}

static double tune_alpha(job *work, const map_tuning *chosen, feature_map *map) {
    scratch_mark mark = scratch_top(work);
    size_t enough = max_size(ALPHA_ROWS, ALPHA_ROWS_PER_FEATURE * map->width);
    dataset rows = chosen->rows.rows > enough ? around_sample(work, chosen, enough) : chosen->rows;
    summary sums = {0};
    double alpha = choose_alpha(work, map, &rows, &chosen->drawn, chosen->first_alpha,
                                chosen->alpha_is_informed, &sums)
                       .alpha;
    /* The jitter has to outweigh the rounding of a Gram matrix, which grows with the rows. */
    if (map->jitter > LEAST_JITTER)
        map->jitter *= fmax(1, (double)chosen->rows.rows / (double)rows.rows);
    summary_free(&sums);
    scratch_release(work, mark);
    return alpha;
}

recipe recipe_new(job *work, const settings *given, const dataset *rows, double total_rows) {
    bool sized = setting_given(given, PARAM_METHOD) && setting_given(given, PARAM_N_COMPONENTS);
    if (rows->group_count == 1)
        job_reject(work, "groups has only one group, so none can be held out; give at least 2, or "
                         "leave it out");
    if (!job_ok(work) || (sized && !require_memory(work, given, rows)))
        return (recipe){0};
    map_tuning chosen = map_tuning_new(work, given, rows, total_rows);
    if (!job_ok(work) || !require_memory(work, &chosen.resolved, rows))
        return (recipe){0};
    job_stage(work, "drawing", 0);
    settings drawn = chosen.resolved;
    if (map_kind_of(&drawn)->has_landmarks)
        drawn.values[PARAM_N_COMPONENTS] =
            fmin(drawn.values[PARAM_N_COMPONENTS], (double)rows->rows);
    recipe made = {chosen.resolved,
                   draw_tuned_map(work, &chosen, &drawn),
                   given->values[PARAM_ALPHA],
                   chosen.rows,
                   chosen.drawn,
                   chosen.fitted_unknowns};
    if (made.map && given->kind != BASIS_TRANSFORMER && isnan(made.ridge_alpha))
        made.ridge_alpha = tune_alpha(work, &chosen, made.map);
    return made;
}
