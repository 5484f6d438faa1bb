#include "files/ensemble.h"

#include <float.h>
#include <stdlib.h>

#include "files/profile.h"

/* More than any fit makes, and few enough that adding them one by one is quick. */
enum { MAX_MEMBERS = 1 << 13 };

static void write_error_model(writer *out, const error_model *of) {
    size_t start = begin_section(out, "SPRD");
    write_u32(out, of->output);
    horizon_write(out, &of->valid);
    write_doubles(out, (double[]){of->centre, of->scale, of->low, of->high}, 4);
    write_doubles(out, (double[]){of->distant.usual, of->distant.amplitude, of->distant.limit}, 3);
    write_u32(out, of->distant.member);
    effects_write(out, &of->log_scale);
    column_variances_write(out, &of->variances);
    write_u32(out, of->anchors);
    write_doubles(out, of->means, of->anchors);
    write_doubles(out, of->quantiles, of->anchors * ERROR_QUANTILES);
    end_section(out, start);
}

static void read_shapes(reader *in, error_model *of) {
    of->anchors = read_count(in, ERROR_QUANTILES * sizeof(double));
    of->means = read_doubles(in, of->anchors, 1, "error model");
    of->quantiles = read_doubles(in, of->anchors, ERROR_QUANTILES, "error model");
    require_valid(in, of->anchors > 0, "number of anchors");
    for (size_t a = 1; a < of->anchors && job_ok(in->work); a++)
        require_valid(in, of->means[a] > of->means[a - 1], "order of anchors");
    for (size_t at = 0; at < of->anchors * ERROR_QUANTILES && job_ok(in->work); at++)
        require_valid(in, at % ERROR_QUANTILES == 0 || of->quantiles[at] >= of->quantiles[at - 1],
                      "order of quantiles");
}

static void read_error_model(reader *in, const schema *table, basis_model *model) {
    error_model of = {.output = read_below(in, model->outputs, "output")};
    of.valid = horizon_read(in, table);
    double *fields[] = {&of.centre,       &of.scale,         &of.low,
                        &of.high,         &of.distant.usual, &of.distant.amplitude,
                        &of.distant.limit};
    for (size_t f = 0; f < COUNT_OF(fields); f++)
        *fields[f] = read_finite(in, "error model");
    of.distant.member = read_below(in, model->sum.count, "member");
    require_valid(in,
                  of.scale > 0 && of.low <= of.high && of.distant.amplitude >= 0 &&
                      of.distant.limit >= 0 && model->after.error_model_count < MAX_MEMBERS,
                  "error model");
    if (of.distant.limit > 0 && job_ok(in->work))
        require_valid(in, map_state_of(&model->sum.members[of.distant.member]) != NULL,
                      "kernel for an error model");
    of.log_scale = effects_read(in, table, 1, READS_PREDICTION);
    of.variances = column_variances_read(in, table);
    read_shapes(in, &of);
    response_append(in->work, &model->after, &of);
}

/* The section LIMS, if any output has a limit. */
static void write_limits(writer *out, const bounds *limits, size_t outputs) {
    bool any = false;
    for (size_t r = 0; r < outputs && limits; r++)
        any |= limits[r].low > -DBL_MAX || limits[r].high < DBL_MAX;
    if (!any)
        return;
    size_t start = begin_section(out, "LIMS");
    for (size_t r = 0; r < outputs; r++)
        write_doubles(out, (double[]){limits[r].low, limits[r].high}, 2);
    end_section(out, start);
}

static bounds *read_limits(reader *in, size_t outputs) {
    bounds *limits = memory_new(in->work, outputs, 1, sizeof *limits);
    for (size_t r = 0; r < outputs && job_ok(in->work); r++) {
        limits[r].low = read_finite(in, "limit");
        limits[r].high = read_finite(in, "limit");
        require_valid(in, limits[r].low <= limits[r].high, "limit");
    }
    return limits;
}

void ensemble_write(writer *out, const basis_model *model) {
    const settings *set = &model->resolved;
    size_t start = begin_section(out, "ENSM");
    write_u32(out, set->kind);
    write_u32(out, model->outputs);
    write_u32(out,
              setting_given(set, PARAM_N_COMPONENTS) ? setting_size(set, PARAM_N_COMPONENTS) : 0);
    write_doubles(out, model->sum.intercepts, model->outputs);
    for (size_t r = 0; r < model->outputs && set->kind == BASIS_REGRESSOR; r++)
        write_u32(out, response_link(&model->after, r));
    column_variances_write(out, &model->sum.variances);
    end_section(out, start);
    for (size_t k = 0; k < model->sum.count; k++)
        member_write(out, &model->sum.members[k]);
    for (size_t k = 0; k < model->after.error_model_count; k++)
        write_error_model(out, &model->after.error_models[k]);
    write_limits(out, model->after.limits, model->outputs);
    profile_write(out, model);
    report_write(out, &model->report, model_error_width(model));
}

basis_model *ensemble_read(sections *all, const schema *table) {
    reader *in = &all->body;
    settings set = settings_default((basis_kind)read_below(in, BASIS_TRANSFORMER, "kind of model"));
    size_t outputs = read_below(in, MAX_OUTPUTS + 1, "number of outputs");
    double landmarks = read_u32(in);
    require_valid(in, outputs > (set.kind == BASIS_CLASSIFIER), "number of outputs");
    require_valid(in, landmarks == 0 || param_accepts(PARAM_N_COMPONENTS, set.kind, landmarks),
                  "n_components");
    set.values[PARAM_N_COMPONENTS] = landmarks > 0 ? landmarks : NAN;
    basis_model *model = model_new_ensemble(in->work, &set, outputs);
    if (!model)
        return NULL;
    model->sum.intercepts = read_doubles(in, outputs, 1, "intercepts");
    if (set.kind == BASIS_REGRESSOR)
        model->after.links = memory_new(in->work, outputs, 1, sizeof(link_kind));
    for (size_t r = 0; r < outputs && model->after.links; r++)
        model->after.links[r] = (link_kind)read_below(in, REGRESSION_LINKS, "link");
    model->sum.variances = column_variances_read(in, table);
    for (member part;
         (part = member_read(
              all, &(member_context){table, model->sum.members, model->sum.count, false}, outputs))
             .kind;) {
        require_valid(in, model->sum.count < MAX_MEMBERS, "number of members");
        sum_append(in->work, &model->sum, &part);
    }
    require_valid(in, model->sum.count > 0, "number of members");
    while (set.kind == BASIS_REGRESSOR && open_optional(all, "SPRD"))
        read_error_model(in, table, model);
    require_valid(in, response_is_whole(&model->after, outputs), "set of error models");
    if (set.kind == BASIS_REGRESSOR && open_optional(all, "LIMS"))
        model->after.limits = read_limits(in, outputs);
    profile_read(all, table, model);
    report_read(all, table, outputs, model_error_width(model), &model->report);
    return model_if_ok(in->work, model);
}
