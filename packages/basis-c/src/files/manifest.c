#include "files/manifest.h"

#include "base/json.h"
#include "files/payload.h"

/* The published reader refuses a manifest with a parameter that its format does not have. */
static bool is_listed(param_id id, basis_kind kind, bool sectioned, int version) {
    if (id == PARAM_KERNEL)
        return sectioned;
    return id == PARAM_SAMPLING ? version > 1 || kind == BASIS_TRANSFORMER
                                : param_is_stored(id, kind);
}

void manifest_write(writer *out, const basis_model *model, bool with_state) {
    const settings *set = &model->resolved;
    bool transformer = set->kind == BASIS_TRANSFORMER;
    bool sectioned = payload_is_sectioned(model, with_state);
    int version = transformer                                      ? 1 + sectioned
                  : sectioned                                      ? 3
                  : setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM) ? 2
                                                                   : 1;
    write_text(out, "{\"typeId\":\"wlearn.basis.%s@%d\"", KIND_NAMES[set->kind], version);
    json_number(out, "seed", set->values[PARAM_SEED]);
    json_raw(out, "artifact", "{");
    json_text(out, "id", transformer ? "map" : "model");
    json_text(out, "mediaType",
              transformer ? "application/vnd.wlearn.basis-map" : "application/vnd.wlearn.basis");
    write_text(out, "}");
    json_raw(out, "params", "{");
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (is_listed(id, set->kind, sectioned, version))
            json_setting(out, PARAM_RULES[id].camel_name, &PARAM_RULES[id], set->values[id]);
    write_text(out, "},\"metadata\":{");
    json_count(out, "nComponents", model->map->units);
    json_count(out, "nFeatures", model->map->inputs);
    if (transformer)
        json_count(out, "outputCols", model->map->width);
    else
        json_labels(out, "classes", model->classes, model->classes ? model->outputs : 0);
    if (version == 3)
        json_count(out, "nOutputs", model->outputs);
    write_text(out, "}}");
}
