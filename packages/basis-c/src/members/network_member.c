#include "members/network_member.h"

#include "base/build.h"
#include "maps/map.h"
#include "maps/row_tile.h"

/* An odd number of cache lines, so that the features of a tile share no cache sets. */
enum { TILE_ROWS = 56 };

void networks_allocate(job *work, network_state *state, size_t outputs) {
    size_t sizes[] = {network_features(state), state->units, state->units, outputs};
    state->networks = memory_new(work, state->count, 1, sizeof *state->networks);
    state->gains = memory_doubles(work, outputs, 1);
    for (size_t r = 0; r < outputs && state->gains; r++)
        state->gains[r] = 1;
    for (size_t n = 0; n < state->count && job_ok(work); n++) {
        state->networks[n].waves = memory_doubles(work, state->waves, 2);
        for (size_t l = 0; l < NETWORK_LAYERS; l++)
            state->networks[n].layers[l].weights =
                layer_matrix(memory_doubles, work, sizes[l] + 1, sizes[l + 1]);
    }
}

static double row_flops(const member *part) {
    const network_state *state = part->state;
    return 200 * (double)network_features(state) +
           2 * (double)state->count * (double)state->units *
               (double)(network_features(state) + state->units + part->outputs);
}

void network_waves(job *work, const network_state *state, const network *net, double *features,
                   size_t rows) {
    size_t inputs = state->axes.encoder.width;
    double *waves = features + inputs * rows;
    for (size_t j = 0, k = 0; j < inputs; j++)
        for (size_t end = k + state->wave_counts[j]; k < end; k++) {
            double frequency = net->waves[2 * k],
                   phase = net->waves[2 * k + 1], *restrict angles = waves + k * rows;
            for (size_t i = 0; i < rows; i++)
                angles[i] = frequency * features[j * rows + i] + phase;
        }
    if (!kernels_f64()->apply(CURVE_COS, 1, waves, state->waves * rows))
        map_reject_overflow(work);
}

void network_apply(const network *net, size_t layer, strided inputs, dense out) {
    dense weights = net->layers[layer].weights;
    kernels_f64()->apply_layer(inputs, out.rows, weights.rows - 1, weights.at, weights.step,
                               weights.cols, layer + 1 < NETWORK_LAYERS, out.at, out.step);
}

/* Some rows on their way through a network: what each layer takes, and then the scores. The
 * features alone are laid out as network_waves has them. */
typedef struct activations {
    dense at[NETWORK_LAYERS + 1];
} activations;

static activations activations_new(job *work, const member *part, size_t rows) {
    const network_state *state = part->state;
    size_t features = network_features(state);
    return (activations){{dense_of(scratch_doubles(work, rows, features), rows, features),
                          layer_matrix(scratch_doubles, work, rows, state->units),
                          layer_matrix(scratch_doubles, work, rows, state->units),
                          dense_scratch(work, rows, part->outputs)}};
}

static void read_inputs(const network_state *state, const dataset *rows, size_t first,
                        activations *all, size_t count) {
    row_tile tile;
    row_tile_open(&tile, rows, first, count);
    row_tile_warped(&tile, &state->axes, state->warps, all->at[0].at);
    for (size_t l = 0; l <= NETWORK_LAYERS; l++)
        all->at[l].rows = count;
}

static void forward(job *work, const network_state *state, const network *net,
                    const activations *tile) {
    dense features = tile->at[0];
    network_waves(work, state, net, features.at, features.rows);
    for (size_t l = 0; l < NETWORK_LAYERS; l++)
        network_apply(net, l, l ? as_is(tile->at[l]) : (strided){features.at, 1, features.rows},
                      tile->at[l + 1]);
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const network_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    activations tile = activations_new(work, part, min_size(TILE_ROWS, scores.rows));
    for (size_t done = 0; done < scores.rows && job_ok(work); done += TILE_ROWS) {
        read_inputs(state, rows, first + done, &tile, min_size(TILE_ROWS, scores.rows - done));
        for (const network *net = state->networks; net < state->networks + state->count; net++) {
            forward(work, state, net, &tile);
            for (size_t i = 0; i < tile.at[0].rows; i++)
                for (size_t r = 0; r < part->outputs; r++)
                    dense_row(scores, done + i)[r] +=
                        state->gains[r] * dense_row(tile.at[NETWORK_LAYERS], i)[r];
        }
    }
    scratch_release(work, mark);
}

/* Adds one output's derivatives with respect to each z, for the one row that has gone forward. A
 * unit whose value is v has the derivative v²/(v² + 1/4). */
static void backward(const network_state *state, const network *net, const activations *row,
                     size_t output, const activations *by, double *by_input) {
    dense_clear(by->at[NETWORK_LAYERS]);
    by->at[NETWORK_LAYERS].at[output] = state->gains[output];
    for (size_t l = NETWORK_LAYERS; l-- > 0;)
        for (size_t u = 0; u < by->at[l].cols; u++) {
            double square = row->at[l].at[u] * row->at[l].at[u];
            by->at[l].at[u] = (l ? square / (square + 0.25) : 1) *
                              kernels_f64()->dot(dense_row(net->layers[l].weights, u),
                                                 by->at[l + 1].at, by->at[l + 1].cols);
        }
    size_t inputs = state->axes.encoder.width;
    for (size_t j = 0, k = 0; j < inputs; j++) {
        by_input[j] += by->at[0].at[j];
        for (size_t end = k + state->wave_counts[j]; k < end; k++)
            by_input[j] -= by->at[0].at[inputs + k] * net->waves[2 * k] *
                           sin(net->waves[2 * k] * row->at[0].at[j] + net->waves[2 * k + 1]);
    }
}

static void add_derivatives(job *work, const member *part, const dataset *rows, size_t first,
                            dense derivatives) {
    const network_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    activations row = activations_new(work, part, 1), by = activations_new(work, part, 1);
    dense by_input = dense_scratch(work, part->outputs, state->axes.encoder.width);
    for (size_t i = 0; i < derivatives.rows / part->outputs && job_ok(work); i++) {
        read_inputs(state, rows, first + i, &row, 1);
        dense_clear(by_input);
        for (const network *net = state->networks; net < state->networks + state->count; net++) {
            forward(work, state, net, &row);
            for (size_t r = 0; r < part->outputs; r++)
                backward(state, net, &row, r, &by, dense_row(by_input, r));
        }
        for (size_t j = 0; j < by_input.cols; j++) {
            const coordinate *axis = &state->axes.each[j];
            variable_cells cells = variable_cells_of(&axis->of, rows, first + i);
            double outer = warp_derivative(state->warps[j], coordinate_value(axis, cells));
            for (int side = 0; side < 2; side++)
                for (size_t r = 0; r < part->outputs; r++)
                    dense_row(derivatives,
                              i * part->outputs + r)[variable_column(&axis->of, side)] +=
                        dense_row(by_input, r)[j] * outer *
                        coordinate_derivative(axis, cells, side);
        }
    }
    scratch_release(work, mark);
}

static void scale(job *work, member *part, const double *factors) {
    (void)work;
    network_state *state = part->state;
    for (size_t r = 0; r < part->outputs; r++)
        state->gains[r] *= factors[r];
}

static void write_networks(writer *out, const member *part) {
    const network_state *state = part->state;
    size_t inputs = state->axes.encoder.width;
    coordinates_write(out, &state->axes);
    write_doubles(out, (const double *)state->warps, inputs * WARP_VALUES);
    write_bytes(out, state->wave_counts, inputs);
    write_u32(out, state->units);
    write_u32(out, state->count);
    write_doubles(out, state->gains, part->outputs);
    for (const network *net = state->networks; net < state->networks + state->count; net++) {
        write_short_values(out, net->waves, 2 * state->waves, 0);
        for (const network_layer *layer = net->layers; layer < net->layers + NETWORK_LAYERS;
             layer++) {
            write_f64(out, layer->step);
            for (size_t i = 0; i < layer->weights.rows; i++)
                write_short_values(out, dense_row(layer->weights, i), layer->weights.cols,
                                   layer->step);
        }
    }
}

static void read_networks(reader *in, const member_context *context, member *part) {
    network_state *state = part->state;
    state->axes = coordinates_read(in, context->table, READS_PAIR);
    size_t inputs = state->axes.encoder.width;
    state->warps = warps_read(in, inputs);
    state->wave_counts = memory_new(in->work, inputs, 1, 1);
    for (size_t j = 0; j < inputs && job_ok(in->work); j++) {
        read_bytes(in, &state->wave_counts[j], 1);
        require_valid(in, state->wave_counts[j] <= MAX_WAVES, "number of waves");
        state->waves += state->wave_counts[j];
    }
    state->units = read_below(in, 1 << 12, "number of units");
    size_t count = read_u32(in);
    require_valid(in, state->units > 0 && count > 0, "number of networks");
    if (!reader_holds(in,
                      (double)count * (NETWORK_LAYERS + (double)state->units *
                                                            (double)(network_features(state) +
                                                                     state->units + part->outputs) /
                                                            sizeof(double))))
        return;
    state->count = count;
    networks_allocate(in->work, state, part->outputs);
    if (job_ok(in->work))
        read_doubles_into(in, state->gains, part->outputs, "networks");
    for (size_t n = 0; n < state->count && job_ok(in->work); n++) {
        network *net = &state->networks[n];
        read_short_values(in, net->waves, 2 * state->waves, 0);
        for (network_layer *layer = net->layers; layer < net->layers + NETWORK_LAYERS; layer++) {
            layer->step = read_short_step(in);
            for (size_t i = 0; i < layer->weights.rows; i++)
                read_short_values(in, dense_row(layer->weights, i), layer->weights.cols,
                                  layer->step);
        }
    }
}

static void clear(void *memory) {
    network_state *state = memory;
    for (size_t n = 0; n < state->count && state->networks; n++) {
        memory_free(state->networks[n].waves);
        for (size_t l = 0; l < NETWORK_LAYERS; l++)
            memory_free(state->networks[n].layers[l].weights.at);
    }
    coordinates_free(&state->axes);
    memory_free(state->warps);
    memory_free(state->wave_counts);
    memory_free(state->networks);
    memory_free(state->gains);
}

const member_kind NETWORK_MEMBER = {
    .tag = "MLPS",
    .role = ROLE_INTERACTIONS,
    .state_size = sizeof(network_state),
    .clear = clear,
    .write = UNLESS_SCORING(write_networks),
    .read = read_networks,
    .row_flops = row_flops,
    .add_scores = add_scores,
    .scale = UNLESS_SCORING(scale),
    .add_contributions = networks_add_contributions,
    .add_derivatives = UNLESS_SCORING(add_derivatives),
};
