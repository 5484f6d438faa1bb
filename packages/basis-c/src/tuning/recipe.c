#include "tuning/recipe.h"

#include <float.h>

#include "base/json.h"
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

static double tune_alpha(job *work, const map_tuning *chosen, feature_map *map) {
    scratch_mark mark = scratch_top(work);
    size_t enough = max_size(ALPHA_ROWS, ALPHA_ROWS_PER_FEATURE * map->width);
    sample drawn = sample_draw(work, &chosen->rows, chosen->resolved.values[PARAM_SEED], 0, enough);
    dataset rows = sample_with_limited_weights(work, &drawn);
    double alpha = fmax(DBL_MIN, fmin(chosen->first_alpha, MAX_REAL));
    if (job_ok(work))
        validate_folds(work, map, &rows, (uint64_t)chosen->resolved.values[PARAM_SEED],
                       chosen->start, &alpha);
    /* The jitter has to outweigh the rounding of a Gram matrix, which grows with the rows. */
    if (map->jitter > LEAST_JITTER)
        map->jitter *= fmax(1, (double)chosen->rows.rows / (double)rows.rows);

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
