#include "files/ensemble.h"

#include <stdlib.h>

#include "files/pieces.h"
#include "files/profile.h"

/* More than any fit makes, and few enough that adding them one by one is quick. */
enum { MAX_MEMBERS = 1 << 13 };

static void write_effects(writer *out, const member *part) {
    effects_write(out, &part->terms);
}

static void read_effects(reader *in, const schema *table, member *part) {
    part->terms = effects_read(in, table, part->outputs, false);
}

static void write_units(writer *out, const member *part) {
    dense table = part->map->table;
    write_u32(out, table.rows);
    write_short_values(out, table.at, table.rows * table.cols, part->map->landmark_step);
    for (size_t r = 0; r < part->outputs; r++)
        write_doubles(out, dense_row(part->layer.slopes, r), table.rows);
    write_doubles(out, part->layer.intercepts, part->outputs);
}

/* All that write_units wrote after the count, for a member that has its zeroed map. */
static void read_units(reader *in, member *part) {
    if (!job_ok(in->work))
        return;
    dense table = part->map->table;
    read_short_values(in, table.at, table.rows * table.cols, part->map->landmark_step);
    map_pack(in->work, part->map);
    part->layer = readout_new(in->work, part->map, part->outputs);
    for (size_t r = 0; r < part->outputs && job_ok(in->work); r++)
        read_doubles_into(in, dense_row(part->layer.slopes, r), table.rows, "coefficients");
    if (job_ok(in->work))
        read_doubles_into(in, part->layer.intercepts, part->outputs, "coefficients");
    readout_fold(in->work, &part->layer, part->map);
}

static input_metric read_warps(reader *in, size_t inputs) {
    input_metric metric = {(column_warp *)read_doubles(in, inputs, WARP_VALUES, "warps"), {0}};
    for (size_t j = 0; j < inputs && job_ok(in->work); j++)
        require_valid(in, metric.warps[j].knee >= 0, "knee");
    return metric;
}

static void write_kernel(writer *out, const member *part) {
    const feature_map *map = part->map;
    dense mixing = map->metric.mixing;
    coordinates_write(out, &part->axes);
    write_u32(out, map->kernel);
    write_doubles(out, (double[]){map->gamma, map->jitter}, 2);
    write_doubles(out, (const double *)map->metric.warps, map->inputs * WARP_VALUES);
    write_u32(out, mixing.cols);
    for (size_t j = 0; j < mixing.rows; j++)
        write_doubles(out, dense_row(mixing, j), mixing.cols);
    write_f64(out, map->landmark_step);
    write_units(out, part);
}

static double read_landmark_step(reader *in) {
    double step = read_finite(in, "landmarks");
    require_valid(in, step == 0 || (step >= 0x1p-200 && step <= 0x1p200), "step of the landmarks");
    return step;
}

static size_t read_landmark_count(reader *in, size_t depth, size_t outputs) {
    size_t units = read_count(in, depth + outputs * sizeof(double));
    require_valid(in, units > 0, "number of landmarks");
    return units;
}

static feature_map *read_kernel_map(reader *in, size_t inputs, size_t outputs) {
    settings set = settings_default(BASIS_REGRESSOR);
    set.values[PARAM_METHOD] = METHOD_NYSTROM;
    set.values[PARAM_KERNEL] =
        (double)read_below(in, param_choice_count(PARAM_KERNEL, set.kind), "kernel");
    set.values[PARAM_GAMMA] = read_finite(in, "gamma");
    double jitter = read_finite(in, "jitter");
    require_valid(in, set.values[PARAM_GAMMA] > 0 && jitter > 0, "gamma or jitter");
    input_metric metric = read_warps(in, inputs);
    size_t mixed = read_below(in, inputs + 1, "mixing");
    if (mixed)
        metric.mixing = dense_of(read_doubles(in, inputs, mixed, "mixing"), inputs, mixed);
    double step = read_landmark_step(in);
    size_t units = read_landmark_count(in, mixed ? mixed : inputs, outputs);
    feature_map *map = job_ok(in->work) ? map_new(in->work, &set, inputs, units, &metric) : NULL;
    metric_free(&metric);
    if (!map)
        return NULL;
    map->jitter = jitter;
    map->landmark_step = step;
    return map;
}

static void read_kernel(reader *in, const schema *table, member *part) {
    part->axes = coordinates_read(in, table);
    part->map = read_kernel_map(in, part->axes.encoder.width, part->outputs);
    read_units(in, part);
}

static void write_patch(writer *out, const member *part) {
    write_u32(out, part->within.count);
    for (const ramp *each = part->within.ramps; each < part->within.ramps + part->within.count;
         each++) {
        write_u32(out, each->axis);
        write_doubles(out, (double[]){each->from, each->to}, 2);
    }
    write_doubles(out, (double[]){part->map->jitter, part->map->landmark_step}, 2);
    write_units(out, part);
}

/* The kernel that the patches at the end of a sum follow, or NULL if no more may. */
static const member *patched_kernel(const member_sum *earlier) {
    size_t at = earlier->count;
    while (at > 0 && earlier->members[at - 1].kind == &PATCH_MEMBER)
        at--;
    return at > 0 && earlier->count - at < MAX_PATCHES &&
                   member_is_kernel(&earlier->members[at - 1])
               ? &earlier->members[at - 1]
               : NULL;
}

static void read_patch(reader *in, const member_sum *earlier, member *part) {
    const member *kernel = patched_kernel(earlier);
    require_valid(in, kernel != NULL, "kernel for a patch");
    if (!kernel)
        return;
    part->axes = coordinates_copy(in->work, &kernel->axes);
    part->within.count = read_below(in, MAX_RAMPS + 1, "number of ramps");
    for (ramp *each = part->within.ramps; each < part->within.ramps + part->within.count; each++) {
        each->axis = read_below(in, kernel->map->inputs, "ramp");
        each->from = read_finite(in, "ramp");
        each->to = read_finite(in, "ramp");
        require_valid(in, each->from != each->to && isfinite(each->to - each->from), "ramp");
    }
    double jitter = read_finite(in, "jitter"), step = read_landmark_step(in);
    require_valid(in, jitter > 0, "jitter");
    size_t units = read_landmark_count(in, kernel->map->depth, part->outputs);
    part->map = job_ok(in->work) ? map_new_like(in->work, kernel->map, units) : NULL;
    if (!part->map)
        return;
    part->map->jitter = jitter;
    part->map->landmark_step = step;
    read_units(in, part);
}

static void write_network(writer *out, const member *part) {
    coordinates_write(out, &part->axes);
    write_doubles(out, (const double *)part->map->metric.warps, part->map->inputs * WARP_VALUES);
    write_units(out, part);
}

static void read_network(reader *in, const schema *table, member *part) {
    part->axes = coordinates_read(in, table);
    size_t inputs = part->axes.encoder.width;
    input_metric metric = read_warps(in, inputs);
    size_t units = read_count(in, (inputs + 1) * sizeof(float) + part->outputs * sizeof(double));
    require_valid(in, units > 0, "number of units");
    part->map = job_ok(in->work) ? network_map_new(in->work, inputs, units, &metric) : NULL;
    metric_free(&metric);
    read_units(in, part);
}

static int by_cut(const void *first, const void *second) {
    const cut *a = first, *b = second;
    return a->input != b->input ? (a->input > b->input) - (a->input < b->input)
                                : (a->threshold > b->threshold) - (a->threshold < b->threshold);
}

/* Grids take the same cuts again and again, so each is listed once. */
static void write_cuts(writer *out, const cut *cuts, size_t count) {
    cut *listed = memory_copy(out->work, cuts, count, sizeof *cuts);
    size_t distinct = 0;
    if (!listed)
        return;
    qsort(listed, count, sizeof *listed, by_cut);
    for (size_t c = 0; c < count; c++)
        if (c == 0 || by_cut(&listed[c], &listed[distinct - 1]))
            listed[distinct++] = listed[c];
    write_u32(out, distinct);
    for (size_t c = 0; c < distinct; c++) {
        write_varint(out, listed[c].input);
        write_f64(out, listed[c].threshold);
    }
    for (size_t c = 0; c < count; c++)
        write_varint(out,
                     (uint32_t)((cut *)bsearch(&cuts[c], listed, distinct, sizeof *listed, by_cut) -
                                listed));
    memory_free(listed);
}

/* Only the list that write_cuts would make is valid, so that a file saves as it was read. */
static void read_cuts(reader *in, size_t inputs, cut *cuts, size_t count) {
    size_t distinct = read_count(in, 1 + sizeof(double));
    size_t unused = distinct;
    cut *listed = memory_new(in->work, distinct, 1, sizeof *listed);
    bool *used = memory_new(in->work, distinct, 1, sizeof *used);
    for (size_t c = 0; c < distinct && job_ok(in->work); c++) {
        listed[c].input = read_varint(in);
        listed[c].threshold = read_finite(in, "thresholds");
        require_valid(
            in, listed[c].input < inputs && (c == 0 || by_cut(&listed[c - 1], &listed[c]) < 0),
            "cut");
    }
    for (size_t c = 0; c < count && job_ok(in->work); c++) {
        size_t position = read_varint(in);
        require_valid(in, position < distinct, "cut");
        if (!job_ok(in->work))
            break;
        cuts[c] = listed[position];
        unused -= !used[position];
        used[position] = true;
    }
    require_valid(in, unused == 0, "list of cuts");
    memory_free(used);
    memory_free(listed);
}

static void write_grids(writer *out, const member *part) {
    const thresholds *sum = &part->grids;
    coordinates_write(out, &part->axes);
    write_u32(out, sum->depth);
    write_u32(out, sum->grids);
    write_cuts(out, sum->cuts, sum->grids * sum->depth);
    write_doubles(out, sum->gains, sum->outputs);
    write_doubles(out, sum->steps, sum->grids);
    write_bytes(out, sum->values, sum->grids * sum->outputs << sum->depth);
}

static void read_grids(reader *in, const schema *table, member *part) {
    part->axes = coordinates_read(in, table);
    size_t depth = read_below(in, MAX_CUTS + 1, "number of cuts"), values = part->outputs << depth;
    size_t grids = read_count(in, values + depth + sizeof(double));
    thresholds *sum = &part->grids;
    *sum = thresholds_new(in->work, grids, depth, part->outputs);
    read_cuts(in, part->axes.encoder.width, sum->cuts, grids * depth);
    if (!job_ok(in->work))
        return;
    read_doubles_into(in, sum->gains, sum->outputs, "grids");
    read_doubles_into(in, sum->steps, grids, "grids");
    read_bytes(in, sum->values, grids * values);
}

static const struct member_format {
    const member_kind *kind;
    bool is_kernel;
    const char *tag;
    void (*write)(writer *out, const member *part);
    void (*read)(reader *in, const schema *table, member *part); /* NULL for a patch */
} FORMATS[] = {
    {&EFFECTS_MEMBER, false, "EFCT", write_effects, read_effects},
    {&MAP_MEMBER, true, "KERN", write_kernel, read_kernel},
    {&PATCH_MEMBER, false, "PTCH", write_patch, NULL},
    {&MAP_MEMBER, false, "NETW", write_network, read_network},
    {&THRESHOLDS_MEMBER, false, "GRID", write_grids, read_grids},
};

static void write_member(writer *out, const member *part) {
    const struct member_format *format = FORMATS;
    while (format->kind != part->kind || format->is_kernel != member_is_kernel(part))
        format++;
    size_t start = begin_section(out, format->tag);
    write_u32(out, part->first_output);
    write_u32(out, part->outputs);
    horizon_write(out, &part->valid);
    format->write(out, part);
    end_section(out, start);
}

/* False if no member comes next. */
static bool read_member(sections *all, const schema *table, basis_model *model) {
    const struct member_format *format = FORMATS;
    while (!open_optional(all, format->tag))
        if (++format == FORMATS + COUNT_OF(FORMATS))
            return false;
    reader *in = &all->body;
    member part = {.kind = format->kind, .first_output = read_below(in, model->outputs, "output")};
    part.outputs = read_below(in, model->outputs - part.first_output + 1, "number of outputs");
    part.valid = horizon_read(in, table);
    require_valid(in, part.outputs > 0 && model->sum.count < MAX_MEMBERS, "member");
    if (job_ok(in->work))
        format->read ? format->read(in, table, &part) : read_patch(in, &model->sum, &part);
    sum_append(in->work, &model->sum, &part);
    return true;
}

static void write_spread(writer *out, const error_spread *of) {
    size_t start = begin_section(out, "SPRD");
    write_u32(out, of->output);
    horizon_write(out, &of->valid);
    write_doubles(out, (double[]){of->centre, of->scale, of->low, of->high}, 4);
    write_doubles(out, (double[]){of->remote.usual, of->remote.amplitude, of->remote.limit}, 3);
    write_u32(out, of->remote.member);
    effects_write(out, &of->log_scale);
    doubts_write(out, &of->doubt);
    write_u32(out, of->anchors);
    write_doubles(out, of->means, of->anchors);
    write_doubles(out, of->quantiles, of->anchors * SPREAD_LEVELS);
    end_section(out, start);
}

static void read_shapes(reader *in, error_spread *of) {
    of->anchors = read_count(in, SPREAD_LEVELS * sizeof(double));
    of->means = read_doubles(in, of->anchors, 1, "spread");
    of->quantiles = read_doubles(in, of->anchors, SPREAD_LEVELS, "spread");
    require_valid(in, of->anchors > 0, "number of anchors");
    for (size_t a = 1; a < of->anchors && job_ok(in->work); a++)
        require_valid(in, of->means[a] > of->means[a - 1], "order of anchors");
    for (size_t at = 0; at < of->anchors * SPREAD_LEVELS && job_ok(in->work); at++)
        require_valid(in, at % SPREAD_LEVELS == 0 || of->quantiles[at] >= of->quantiles[at - 1],
                      "order of quantiles");
}

static void read_spread(reader *in, const schema *table, basis_model *model) {
    error_spread of = {.output = read_below(in, model->outputs, "output")};
    of.valid = horizon_read(in, table);
    double *fields[] = {&of.centre,           &of.scale,       &of.low, &of.high, &of.remote.usual,
                        &of.remote.amplitude, &of.remote.limit};
    for (size_t f = 0; f < COUNT_OF(fields); f++)
        *fields[f] = read_finite(in, "spread");
    of.remote.member = read_below(in, model->sum.count, "member");
    require_valid(in,
                  of.scale > 0 && of.low <= of.high && of.remote.amplitude >= 0 &&
                      of.remote.limit >= 0 && model->after.spread_count < MAX_MEMBERS,
                  "spread");
    if (of.remote.limit > 0 && job_ok(in->work))
        require_valid(in, model->sum.members[of.remote.member].map != NULL, "kernel for a spread");
    of.log_scale = effects_read(in, table, 1, true);
    of.doubt = doubts_read(in, table);
    read_shapes(in, &of);
    response_append(in->work, &model->after, &of);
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
    doubts_write(out, &model->sum.doubt);
    end_section(out, start);
    for (size_t k = 0; k < model->sum.count; k++)
        write_member(out, &model->sum.members[k]);
    for (size_t k = 0; k < model->after.spread_count; k++)
        write_spread(out, &model->after.spreads[k]);
    profile_write(out, model);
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
        model->after.links[r] = (link_kind)read_below(in, LINK_KINDS, "link");
    model->sum.doubt = doubts_read(in, table);
    while (read_member(all, table, model))
        continue;
    require_valid(in, model->sum.count > 0, "number of members");
    while (set.kind == BASIS_REGRESSOR && open_optional(all, "SPRD"))
        read_spread(in, table, model);
    require_valid(in, response_is_whole(&model->after, outputs), "set of spreads");
    profile_read(all, table, model);
    return model_if_ok(in->work, model);
}
