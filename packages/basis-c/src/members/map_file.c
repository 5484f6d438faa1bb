#include "members/map_file.h"

static void write_units(writer *out, const member *part) {
    const map_state *state = part->state;
    dense table = state->map->table;
    write_u32(out, table.rows);
    write_short_values(out, table.at, table.rows * table.cols, state->map->landmark_step);
    for (size_t r = 0; r < part->outputs; r++)
        write_doubles(out, dense_row(state->layer.slopes, r), table.rows);
    write_doubles(out, state->layer.intercepts, part->outputs);
}

/* All that write_units wrote after the count, for a member that has its zeroed map. */
static void read_units(reader *in, member *part) {
    map_state *state = part->state;
    if (!job_ok(in->work))
        return;
    dense table = state->map->table;
    read_short_values(in, table.at, table.rows * table.cols, state->map->landmark_step);
    map_pack(in->work, state->map);
    state->layer = readout_new(in->work, state->map, part->outputs);
    for (size_t r = 0; r < part->outputs && job_ok(in->work); r++)
        read_doubles_into(in, dense_row(state->layer.slopes, r), table.rows, "coefficients");
    if (job_ok(in->work))
        read_doubles_into(in, state->layer.intercepts, part->outputs, "coefficients");
    readout_fold(in->work, &state->layer, state->map);
}

void kernel_write(writer *out, const member *part) {
    const map_state *state = part->state;
    const feature_map *map = state->map;
    dense mixing = map->metric.mixing;
    coordinates_write(out, &state->axes);
    write_u32(out, map->kernel);
    write_doubles(out, (double[]){map->gamma, map->jitter}, 2);
    write_doubles(out, (const double *)map->metric.warps, map->inputs * WARP_VALUES);
    write_u32(out, mixing.cols);
    for (size_t j = 0; j < mixing.rows; j++)
        write_doubles(out, dense_row(mixing, j), mixing.cols);
    write_f64(out, map->landmark_step);
    write_units(out, part);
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
    input_metric metric = {.warps = warps_read(in, inputs)};
    size_t mixed = read_below(in, inputs + 1, "mixing");
    if (mixed)
        metric.mixing = dense_of(read_doubles(in, inputs, mixed, "mixing"), inputs, mixed);
    double step = read_short_step(in);
    size_t units = read_landmark_count(in, mixed ? mixed : inputs, outputs);
    feature_map *map = job_ok(in->work) ? map_new(in->work, &set, inputs, units, &metric) : NULL;
    metric_free(&metric);
    if (!map)
        return NULL;
    map->jitter = jitter;
    map->landmark_step = step;
    return map;
}

void kernel_read(reader *in, const member_context *context, member *part) {
    map_state *state = part->state;
    state->axes = coordinates_read(in, context->table, READS_COLUMN);
    state->map = read_kernel_map(in, state->axes.encoder.width, part->outputs);
    read_units(in, part);
}

void patch_write(writer *out, const member *part) {
    const map_state *state = part->state;
    write_u32(out, state->within.count);
    for (const ramp *each = state->within.ramps; each < state->within.ramps + state->within.count;
         each++) {
        write_u32(out, each->axis);
        write_doubles(out, (double[]){each->from, each->to}, 2);
    }
    write_doubles(out, (double[]){state->map->jitter, state->map->landmark_step}, 2);
    write_units(out, part);
}

/* The kernel that the latest patches follow, or NULL if no more may. */
static const map_state *patched_kernel(const member_context *context) {
    size_t at = context->earlier_count;
    while (at > 0 && context->earlier[at - 1].kind == &PATCH_MEMBER)
        at--;
    bool follows = at > 0 && context->earlier_count - at < MAX_PATCHES &&
                   context->earlier[at - 1].kind == &KERNEL_MEMBER;
    return follows ? context->earlier[at - 1].state : NULL;
}

void patch_read(reader *in, const member_context *context, member *part) {
    map_state *state = part->state;
    const map_state *kernel = patched_kernel(context);
    require_valid(in, kernel != NULL, "kernel for a patch");
    if (!kernel)
        return;
    state->axes = coordinates_copy(in->work, &kernel->axes);
    state->within.count = read_below(in, MAX_RAMPS + 1, "number of ramps");
    for (ramp *each = state->within.ramps; each < state->within.ramps + state->within.count;
         each++) {
        each->axis = read_below(in, kernel->map->inputs, "ramp");
        each->from = read_finite(in, "ramp");
        each->to = read_finite(in, "ramp");
        require_valid(in, each->from != each->to && isfinite(each->to - each->from), "ramp");
    }
    double jitter = read_finite(in, "jitter"), step = read_short_step(in);
    require_valid(in, jitter > 0, "jitter");
    size_t units = read_landmark_count(in, kernel->map->depth, part->outputs);
    state->map = job_ok(in->work) ? map_new_like(in->work, kernel->map, units) : NULL;
    if (!state->map)
        return;
    state->map->jitter = jitter;
    state->map->landmark_step = step;
    read_units(in, part);
}

void tanh_write(writer *out, const member *part) {
    const map_state *state = part->state;
    coordinates_write(out, &state->axes);
    write_doubles(out, (const double *)state->map->metric.warps, state->map->inputs * WARP_VALUES);
    write_units(out, part);
}

void tanh_read(reader *in, const member_context *context, member *part) {
    map_state *state = part->state;
    state->axes = coordinates_read(in, context->table, READS_COLUMN);
    size_t inputs = state->axes.encoder.width;
    input_metric metric = {.warps = warps_read(in, inputs)};
    size_t units = read_count(in, (inputs + 1) * sizeof(float) + part->outputs * sizeof(double));
    require_valid(in, units > 0, "number of units");
    state->map = job_ok(in->work) ? network_map_new(in->work, inputs, units, &metric) : NULL;
    metric_free(&metric);
    read_units(in, part);
}
