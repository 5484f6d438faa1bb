#include "files/single_map.h"

#include "files/published/arrays.h"
#include "maps/whitening.h"

static const int MAP_LAYOUT[] = {FIELD_INPUTS,       FIELD_UNITS,    PARAM_TASK,   PARAM_METHOD,
                                 PARAM_ACTIVATION,   PARAM_SAMPLING, PARAM_KERNEL, PARAM_SEED,
                                 PARAM_N_COMPONENTS, PARAM_GAMMA,    PARAM_SCALE,  FIELD_END};
static const int READOUT_LAYOUT[] = {FIELD_OUTPUTS,    PARAM_READOUT,   PARAM_MAX_ITER,
                                     FIELD_ITERATIONS, FIELD_CONVERGED, PARAM_ALPHA,
                                     PARAM_TOL,        FIELD_END};

static void write_fields(writer *out, const char *tag, const header *head, const int *layout) {
    size_t start = begin_section(out, tag);
    header_write(out, head, layout);
    end_section(out, start);
}

void single_map_write(writer *out, const basis_model *model) {
    const feature_map *map = sole_member(model)->map;
    header head = header_of(model);
    write_fields(out, "HEAD", &head, MAP_LAYOUT);
    if (model->resolved.kind != BASIS_TRANSFORMER)
        write_fields(out, "READ", &head, READOUT_LAYOUT);
    write_matrix(out, "WARP", dense_of((double *)map->metric.warps, map->inputs, WARP_VALUES));
    write_matrix(out, "MIXM", map->metric.mixing);
    write_matrix(out, "UNIT", map->table);
    write_matrix(out, "WHIT", map->whitening);
    if (whitening_is_derived(map))
        write_matrix(out, "JITR", dense_of(&(double){map->jitter}, 1, 1));
    if (sole_member(model)->layer.intercepts) {
        size_t start = begin_section(out, "COEF");
        write_coefficients(out, model);
        end_section(out, start);
    }
}

static input_metric read_metric(sections *all, size_t inputs) {
    input_metric metric = {0};
    if (!open_optional(all, "WARP"))
        return metric;
    metric.warps = warps_read(&all->body, inputs);
    if (open_optional(all, "MIXM")) {
        size_t depth = max_size(1, all->body.left / sizeof(double) / inputs);
        metric.mixing = dense_of(read_doubles(&all->body, inputs, depth, "mixing"), inputs, depth);
    }
    return metric;
}

static void read_map(sections *all, basis_model *model, const header *head) {
    bool nystrom = map_kind_of(&model->resolved)->has_landmarks;
    input_metric metric =
        nystrom ? read_metric(all, (size_t)head->fields[FIELD_INPUTS]) : (input_metric){0};
    if (open_required(all, "UNIT"))
        read_table(&all->body, model, head, &metric);
    metric_free(&metric);
    bool transformer = model->resolved.kind == BASIS_TRANSFORMER;
    if (nystrom && (transformer ? open_required(all, "WHIT") : open_optional(all, "WHIT"))) {
        read_whitening(&all->body, model);
    } else if (nystrom && open_required(all, "JITR")) {
        read_doubles_into(&all->body, &sole_member(model)->map->jitter, 1, "jitter");
        require_positive(all->in->work, &sole_member(model)->map->jitter, 1, "jitter");
    }
}

basis_model *single_map_read_map(sections *all) {
    header head = header_default();
    if (open_required(all, "HEAD"))
        header_read(&all->body, &head, MAP_LAYOUT);
    bool estimator = open_optional(all, "READ");
    if (estimator)
        header_read(&all->body, &head, READOUT_LAYOUT);
    basis_model *model = header_model(all->in->work, &head, !estimator);
    if (model)
        read_map(all, model, &head);
    return model_if_ok(all->in->work, model);
}

void single_map_read_readout(sections *all, basis_model *model) {
    if (model->resolved.kind != BASIS_TRANSFORMER && open_optional(all, "COEF"))
        read_coefficients(&all->body, model);
}

basis_model *single_map_read(sections *all) {
    basis_model *model = single_map_read_map(all);
    if (model)
        single_map_read_readout(all, model);
    return model_if_ok(all->in->work, model);
}
