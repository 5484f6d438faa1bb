/* The Shapley values of networks. A column joins without a pass through the first layer: that
 * layer's sums are those of the typical row, plus a shift for each column that has joined. A
 * coordinate of two columns adds one more shift once both have.
 *
 * A row in which few columns differ from the typical row gets its exact values. Otherwise the
 * networks share out the orders of shapley.h. They have learnt much the same function, so one
 * network's orders make up for the luck of another's.
 */
#include <string.h>

#include "base/random.h"
#include "members/network_member.h"
#include "members/shapley.h"

/* Each coordinate is read with the typical cells, with the row's own on either side, and on both.
 */
enum { TYPICAL, FIRST, SECOND, OWN, MIXTURES };
/* The sets that pass through the later layers together. */
enum { BATCH_SETS = 1 << MAX_EXACT_PLAYERS };

typedef struct game {
    const network_state *state;
    const kernels *cpu;
    double *features; /* MIXTURES values each */
    /* The columns that change a coordinate. Per column: its place among them, counted from 1. */
    size_t *columns, players, *places;
    /* The coordinates that two columns change. */
    size_t *pairs, pair_count;
    /* A row per player, and then per pair. */
    dense shifts;
    size_t *order;
    bool *joined; /* per player */
    /* Per network: the first layer's sums for the typical row. */
    dense starts;
    double *sums;
    dense first, second, worth; /* a row per set */
} game;

static const double *mixtures(const game *g, size_t feature) {
    return g->features + feature * MIXTURES;
}

static size_t column_of(const game *g, size_t input, int side) {
    return variable_column(&g->state->axes.each[input].of, side);
}

static size_t player_of(const game *g, size_t input, int side) {
    return g->places[column_of(g, input, side)] - 1;
}

static bool has_two_columns(const game *g, size_t input) {
    return column_of(g, input, 0) != column_of(g, input, 1);
}

static bool differs(const double *values) {
    return values[FIRST] != values[TYPICAL] || values[SECOND] != values[TYPICAL] ||
           values[OWN] != values[TYPICAL];
}

static void read_row(game *g, const dataset *rows, size_t row, const dataset *typical) {
    while (g->players)
        g->places[g->columns[--g->players]] = 0;
    g->pair_count = 0;
    for (size_t j = 0; j < g->state->axes.encoder.width; j++) {
        const coordinate *axis = &g->state->axes.each[j];
        variable_cells own = variable_cells_of(&axis->of, rows, row),
                       usual = variable_cells_of(&axis->of, typical, 0);
        double *z = g->features + j * MIXTURES;
        bool two = has_two_columns(g, j);
        for (unsigned sides = 0; sides < MIXTURES; sides++)
            z[sides] = two || sides == TYPICAL || sides == OWN
                           ? coordinate_value(axis, mixed_cells(own, usual, sides))
                           : z[TYPICAL];
        warp_values(g->state->warps[j], z, MIXTURES);
        if (!differs(z))
            continue;
        for (int side = 0; side <= two; side++)
            if (!g->places[column_of(g, j, side)]) {
                g->columns[g->players++] = column_of(g, j, side);
                g->places[column_of(g, j, side)] = g->players;
            }
        if (two)
            g->pairs[g->pair_count++] = j;
    }
}

static void shift(const game *g, size_t row, double change, const double *weights) {
    g->cpu->add_scaled(dense_row(g->shifts, row), change, weights, g->shifts.cols);
}

static void find_shifts(const game *g, const network *net) {
    size_t inputs = g->state->axes.encoder.width, wave = inputs, pair = g->players;
    memset(g->shifts.at, 0, (g->players + g->pair_count) * g->shifts.step * sizeof(double));
    for (size_t j = 0; j < inputs; wave += g->state->wave_counts[j++]) {
        if (!differs(mixtures(g, j)))
            continue;
        bool two = has_two_columns(g, j);
        size_t a = player_of(g, j, 0), b = player_of(g, j, 1);
        for (size_t k = 0; k <= g->state->wave_counts[j]; k++) {
            size_t feature = k ? wave + k - 1 : j;
            const double *f = mixtures(g, feature),
                         *weights = dense_row(net->layers[0].weights, feature);
            shift(g, a, f[two ? FIRST : OWN] - f[TYPICAL], weights);
            if (two) {
                shift(g, b, f[SECOND] - f[TYPICAL], weights);
                shift(g, pair, f[OWN] - f[FIRST] - f[SECOND] + f[TYPICAL], weights);
            }
        }
        pair += two;
    }
}

static void join(const game *g, size_t player, double *sums) {
    g->cpu->add_scaled(sums, 1, dense_row(g->shifts, player), g->shifts.cols);
    g->joined[player] = true;
    for (size_t k = 0; k < g->pair_count; k++) {
        size_t a = player_of(g, g->pairs[k], 0), b = player_of(g, g->pairs[k], 1);
        if ((a == player || b == player) && g->joined[a] && g->joined[b])
            g->cpu->add_scaled(sums, 1, dense_row(g->shifts, g->players + k), g->shifts.cols);
    }
}

/* From the first layer's units of `count` sets to their worth. */
static void score_sets(const game *g, const network *net, size_t count) {
    dense second = g->second, worth = g->worth;
    second.rows = worth.rows = count;
    network_apply(net, 1, as_is(g->first), second);
    network_apply(net, 2, as_is(second), worth);
    for (size_t set = 0; set < count; set++)
        for (size_t r = 0; r < worth.cols; r++)
            dense_row(worth, set)[r] *= g->state->gains[r];
}

static void add_exact(const game *g, const network *net, const double *start, dense out) {
    size_t sets = (size_t)1 << g->players, bytes = g->first.cols * sizeof *start;
    memcpy(g->first.at, start, bytes);
    for (size_t set = 1; set < sets; set++) {
        for (size_t p = 0; p < g->players; p++)
            g->joined[p] = set >> p & 1;
        memcpy(dense_row(g->first, set), dense_row(g->first, set & (set - 1)), bytes);
        join(g, (size_t)__builtin_ctz((unsigned)set), dense_row(g->first, set));
    }
    for (size_t set = 0; set < sets; set++)
        g->cpu->apply_ramps(dense_row(g->first, set), g->first.cols, dense_row(g->first, set));
    score_sets(g, net, sets);
    shapley_add(g->worth, g->columns, g->players, out);
}

/* The players join in `order`, and then from the typical row again in its reverse. Set s has the
 * first s steps of those 2·players. A set's worth counts for the player that has just joined, and
 * against the next one. The empty set and the full one are each met twice, and scored once. */
static void add_two_orders(const game *g, const network *net, const double *start, double share,
                           dense out) {
    size_t n = g->players, credited[BATCH_SETS][2], count = 0;
    double signs[BATCH_SETS];
    for (size_t set = 0; set < 2 * n; set++) {
        size_t step = set > n ? 2 * n - set : set - 1;
        if (set == 0 || set == n + 1) {
            memcpy(g->sums, start, g->first.cols * sizeof *start);
            memset(g->joined, 0, n * sizeof *g->joined);
        }
        if (set)
            join(g, g->order[step], g->sums);
        g->cpu->apply_ramps(g->sums, g->first.cols, dense_row(g->first, count));
        bool is_end = set == 0 || set == n;
        credited[count][0] = g->order[is_end ? 0 : step];
        credited[count][1] = g->order[is_end ? n - 1 : set < n ? step + 1 : step - 1];
        signs[count++] = set == 0 ? -1 : set == n ? 1 : 0;
        if (count < BATCH_SETS && set + 1 < 2 * n)
            continue;
        score_sets(g, net, count);
        for (size_t k = 0; k < count; k++)
            for (size_t r = 0; r < out.cols; r++) {
                double worth = share * dense_row(g->worth, k)[r];
                dense_row(out, g->columns[credited[k][0]])[r] += signs[k] < 0 ? -worth : worth;
                dense_row(out, g->columns[credited[k][1]])[r] += signs[k] > 0 ? worth : -worth;
            }
        count = 0;
    }
}

static void add_row(job *work, const game *g, dense out) {
    const network_state *state = g->state;
    random_stream stream = {0};
    for (size_t p = 0; p < g->players; p++)
        g->order[p] = p;
    for (size_t n = 0; n < state->count && g->players; n++) {
        const network *net = &state->networks[n];
        network_waves(work, state, net, g->features, MIXTURES);
        find_shifts(g, net);
        if (g->players <= MAX_EXACT_PLAYERS) {
            add_exact(g, net, dense_row(g->starts, n), out);
            continue;
        }
        size_t turns = divide_up(shapley_orders(g->players) / 2, state->count);
        for (size_t turn = 0; turn < turns; turn++) {
            random_shuffle(&stream, g->order, g->players, sizeof *g->order);
            add_two_orders(g, net, dense_row(g->starts, n), 0.5 / (double)turns, out);
        }
    }
}

void networks_add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                                const dataset *typical, dense contributions) {
    const network_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns, inputs = state->axes.encoder.width,
           most = min_size(columns, 2 * inputs);
    game g = {.state = state,
              .cpu = kernels_f64(),
              .features = scratch_doubles(work, network_features(state), MIXTURES),
              .columns = scratch_new(work, most, 1, sizeof(size_t)),
              .places = scratch_new(work, columns, 1, sizeof(size_t)),
              .pairs = scratch_new(work, inputs, 1, sizeof(size_t)),
              .shifts = dense_scratch(work, most + inputs, state->units),
              .order = scratch_new(work, most, 1, sizeof(size_t)),
              .joined = scratch_new(work, most, 1, sizeof(bool)),
              .starts = dense_scratch(work, state->count, state->units),
              .sums = scratch_doubles(work, state->units, 1),
              .first = layer_matrix(scratch_doubles, work, BATCH_SETS, state->units),
              .second = layer_matrix(scratch_doubles, work, BATCH_SETS, state->units),
              .worth = dense_scratch(work, BATCH_SETS, part->outputs)};
    if (!job_ok(work))
        return;
    read_row(&g, typical, 0, typical);
    for (size_t n = 0; n < state->count; n++) {
        dense weights = state->networks[n].layers[0].weights;
        network_waves(work, state, &state->networks[n], g.features, MIXTURES);
        g.cpu->apply_layer((strided){g.features, 0, MIXTURES}, 1, weights.rows - 1, weights.at,
                           weights.step, weights.cols, false, dense_row(g.starts, n), 0);
    }
    for (size_t i = 0; i < contributions.rows / columns && job_poll(work); i++) {
        read_row(&g, rows, first + i, typical);
        add_row(work, &g, dense_block(contributions, i * columns, 0, columns, part->outputs));
    }
    scratch_release(work, mark);
}
