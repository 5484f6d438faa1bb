#include "maps/draw.h"

#include "base/random.h"
#include "maps/blends.h"
#include "maps/whitening.h"

feature_map *map_draw(job *work, const settings *set, const input_metric *metric,
                      const dataset *rows, const dataset *neighbours) {
    bool landmarks = map_kind_of(set)->has_landmarks;
    size_t units = setting_size(set, PARAM_N_COMPONENTS);
    feature_map *map = map_new(work, set, rows->inputs,
                               landmarks && !neighbours ? min_size(units, rows->rows) : units,
                               landmarks ? metric : NULL);
    if (!map)
        return NULL;
    scratch_mark mark = scratch_top(work);
    random_stream stream = {(uint64_t)set->values[PARAM_SEED]};
    map->kind->draw(work, set, metric, rows, &stream, map);
    stream.state ^= set->secret;
    if (landmarks && neighbours)
        blend_landmarks(work, map, neighbours, &stream);
    scratch_release(work, mark);
    if (!dense_is_finite(map->table))
        map_reject_overflow(work);
    map_pack(work, map);
    /* The first formats store it, and what follows a transformer depends on its exact columns. */
    bool plain = !metric->warps && setting_is(set, PARAM_KERNEL, KERNEL_RBF);
    if (landmarks && (plain || set->kind == BASIS_TRANSFORMER))
        whitening_store(work, map);
    if (job_ok(work))
        return map;
    map_release(map);
    return NULL;
}
