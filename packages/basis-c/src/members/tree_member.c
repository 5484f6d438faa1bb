#include "members/tree_member.h"

#include "base/build.h"
#include "base/numbers.h"
#include "members/cell_sums.h"

void trees_allocate(job *work, tree_state *state, size_t trees, size_t cuts, size_t outputs) {
    state->count = trees;
    state->cut_starts = memory_new(work, trees + 1, 1, sizeof *state->cut_starts);
    state->cuts = memory_new(work, cuts, 1, sizeof *state->cuts);
    state->values = memory_new(work, cuts + trees, outputs, 1);
    state->steps = memory_doubles(work, trees, 1);
    state->gains = memory_doubles(work, outputs, 1);
    for (size_t r = 0; r < outputs && state->gains; r++)
        state->gains[r] = 1;
}

void trees_link(tree_state *state) {
    for (size_t t = 0; t < state->count; t++) {
        tree_cut *cuts = state->cuts + state->cut_starts[t];
        uint16_t root, *parents[MAX_LEAVES] = {&root};
        for (uint16_t k = 0; k < state->cut_starts[t + 1] - state->cut_starts[t]; k++) {
            *parents[cuts[k].leaf] = k;
            *(parents[cuts[k].leaf] = &cuts[k].next[0]) = (uint16_t)(MAX_LEAVES + cuts[k].leaf);
            *(parents[k + 1] = &cuts[k].next[1]) = (uint16_t)(MAX_LEAVES + k + 1);
        }
    }
}

static size_t border_count(const tree_state *state, size_t input) {
    return state->border_starts[input + 1] - state->border_starts[input];
}

static size_t code_bin(double code) {
    return code >= SET_LEVELS ? SET_LEVELS - 1 : code > 0 ? (size_t)code : 0;
}

uint8_t tree_bin(const tree_state *state, size_t input, double value) {
    size_t count = border_count(state, input);
    return (
        uint8_t)(count ? sorted_position(state->borders + state->border_starts[input], count, value)
                       : code_bin(value));
}

static double row_flops(const member *part) {
    const tree_state *state = part->state;
    return 200 * (double)state->axes.encoder.width +
           4 * (double)state->count * (double)(30 + part->outputs);
}

static void add_tile(const tree_state *state, row_tile *tile, cell_sums *all) {
    const kernels *cpu = kernels_f64();
    double values[BINNED_ROWS];
    for (size_t j = 0; j < state->axes.encoder.width; j++) {
        bin_column *column = &all->columns[j];
        row_tile_coordinate(tile, &state->axes.each[j], values);
        if (border_count(state, j))
            bins_fill(column, state->borders + state->border_starts[j], border_count(state, j),
                      values, tile->count);
        else
            for (size_t i = 0; i < tile->count; i++) {
                size_t bin = code_bin(values[i]);
                column->bins[i] = signed_bin(bin);
                column->bits[i] = (int8_t)(1u << bin % 8);
            }
    }
    for (size_t t = 0, outputs = all->sums.cols; t < state->count; t++) {
        size_t cuts = state->cut_starts[t + 1] - state->cut_starts[t];
        cpu->find_leaves(state->cuts + state->cut_starts[t], cuts, all->columns, tile->count,
                         all->cells);
        cpu->add_cells(tree_values(state, t, outputs), cuts + 1, outputs, state->steps[t],
                       all->cells, tile->count, all->table, all->sums.at);
    }
}

static void add_singly(job *work, const tree_state *state, const row_tile *tile,
                       const cell_sums *all) {
    dataset view = coordinates_view(&state->axes, tile->rows);
    double *inputs = scratch_doubles(work, view.inputs, 1);
    uint8_t *bins = scratch_new(work, view.inputs, 1, 1);
    for (size_t i = 0, outputs = all->sums.cols; i < tile->count && job_ok(work); i++) {
        dataset_inputs(&view, tile->first + i, inputs);
        for (size_t j = 0; j < view.inputs; j++)
            bins[j] = tree_bin(state, j, inputs[j]);
        for (size_t t = 0; t < state->count; t++) {
            const tree_cut *cuts = state->cuts + state->cut_starts[t];
            size_t place = 0;
            while (place < MAX_LEAVES)
                place = cuts[place].next[cut_takes(&cuts[place], bins[cuts[place].input])];
            cell_sums_add(all, i, state->steps[t],
                          tree_values(state, t, outputs) + (place - MAX_LEAVES) * outputs);
        }
    }
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const tree_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    cell_sums all =
        cell_sums_new(work, scores.rows, state->axes.encoder.width, MAX_LEAVES, part->outputs);
    row_tile tile;
    for (size_t done = 0; done < scores.rows && job_ok(work); done += tile.count) {
        row_tile_open(&tile, rows, first + done, scores.rows - done);
        if (tile.count >= MIN_BINNED_ROWS)
            add_tile(state, &tile, &all);
        else
            add_singly(work, state, &tile, &all);
        cell_sums_finish(&all, state->gains, dense_block(scores, done, 0, tile.count, scores.cols));
    }
    scratch_release(work, mark);
}

static void scale(job *work, member *part, const double *factors) {
    (void)work;
    tree_state *state = part->state;
    for (size_t r = 0; r < part->outputs; r++)
        state->gains[r] *= factors[r];
}

/* The bytes of a set, which has a bit for each level and one for any other. */
static size_t set_bytes(const coordinate *axis) {
    return divide_up(min_size(axis->levels + 1, SET_LEVELS), 8);
}

static void write_trees(writer *out, const member *part) {
    const tree_state *state = part->state;
    size_t inputs = state->axes.encoder.width, cuts = state->cut_starts[state->count];
    coordinates_write(out, &state->axes);
    for (size_t j = 0; j < inputs; j++)
        write_varint(out, (uint32_t)border_count(state, j));
    write_doubles(out, state->borders, state->border_starts[inputs]);
    write_u32(out, state->count);
    write_u32(out, cuts);
    write_doubles(out, state->gains, part->outputs);
    write_short_values(out, state->steps, state->count, 0);
    for (size_t t = 0; t < state->count; t++) {
        write_varint(out, (uint32_t)(state->cut_starts[t + 1] - state->cut_starts[t]));
        for (size_t k = state->cut_starts[t]; k < state->cut_starts[t + 1]; k++) {
            const tree_cut *cut = &state->cuts[k];
            write_bytes(out, &cut->leaf, 1);
            write_varint(out, cut->input);
            if (border_count(state, cut->input))
                write_bytes(out, &cut->border, 1);
            else
                write_bytes(out, &cut->set, set_bytes(&state->axes.each[cut->input]));
        }
    }
    write_bytes(out, state->values, (cuts + state->count) * part->outputs);
}

static void read_borders(reader *in, tree_state *state) {
    size_t inputs = state->axes.encoder.width;
    require_valid(in, inputs <= UINT16_MAX, "number of coordinates");
    state->border_starts = memory_new(in->work, inputs + 1, 1, sizeof *state->border_starts);
    for (size_t j = 0; j < inputs && job_ok(in->work); j++) {
        size_t count = read_varint(in);
        require_valid(in, count <= UINT8_MAX, "number of borders");
        state->border_starts[j + 1] = state->border_starts[j] + count;
    }
    state->borders =
        job_ok(in->work) ? read_doubles(in, state->border_starts[inputs], 1, "borders") : NULL;
    for (size_t j = 0; j < inputs && job_ok(in->work); j++)
        for (size_t b = state->border_starts[j] + 1; b < state->border_starts[j + 1]; b++)
            require_valid(in, state->borders[b] > state->borders[b - 1], "order of borders");
}

static void read_cuts(reader *in, const tree_state *state, tree_cut *cuts, size_t count) {
    size_t pair_cuts[MAX_LEAVES] = {0};
    for (size_t k = 0; k < count && job_ok(in->work); k++) {
        read_bytes(in, &cuts[k].leaf, 1);
        size_t input = read_varint(in);
        require_valid(in, cuts[k].leaf <= k && input < state->axes.encoder.width, "cut");
        if (!job_ok(in->work))
            return;
        cuts[k].input = (uint16_t)input;
        cuts[k].border = UINT8_MAX;
        if (border_count(state, input))
            read_bytes(in, &cuts[k].border, 1);
        else
            read_bytes(in, &cuts[k].set, set_bytes(&state->axes.each[input]));
        pair_cuts[k + 1] = pair_cuts[cuts[k].leaf] += state->axes.each[input].of.pair != NULL;
        require_valid(in, pair_cuts[k + 1] <= MAX_PAIR_CUTS, "number of cuts on pairs");
    }
}

static void read_trees(reader *in, const member_context *context, member *part) {
    tree_state *state = part->state;
    state->axes = coordinates_read(in, context->table, READS_PAIR);
    read_borders(in, state);
    size_t trees = read_count(in, sizeof(float) + part->outputs),
           cuts = read_count(in, 3 + part->outputs);
    trees_allocate(in->work, state, trees, cuts, part->outputs);
    if (!job_ok(in->work))
        return;
    read_doubles_into(in, state->gains, part->outputs, "trees");
    read_short_values(in, state->steps, trees, 0);
    for (size_t t = 0; t < trees && job_ok(in->work); t++) {
        size_t count = read_varint(in), start = state->cut_starts[t];
        require_valid(in, count > 0 && count < MAX_LEAVES && start + count <= cuts,
                      "number of cuts");
        read_cuts(in, state, state->cuts + start, count);
        state->cut_starts[t + 1] = start + count;
    }
    require_valid(in, state->cut_starts[trees] == cuts, "number of cuts");
    read_bytes(in, state->values, (cuts + trees) * part->outputs);
    if (job_ok(in->work))
        trees_link(state);
}

static void clear(void *memory) {
    tree_state *state = memory;
    void *arrays[] = {state->border_starts, state->borders, state->cut_starts, state->cuts,
                      state->values,        state->steps,   state->gains};
    coordinates_free(&state->axes);
    for (size_t k = 0; k < COUNT_OF(arrays); k++)
        memory_free(arrays[k]);
}

const member_kind TREE_MEMBER = {
    .tag = "TREE",
    .role = ROLE_THRESHOLDS,
    .state_size = sizeof(tree_state),
    .clear = clear,
    .write = UNLESS_SCORING(write_trees),
    .read = read_trees,
    .row_flops = row_flops,
    .add_scores = add_scores,
    .scale = UNLESS_SCORING(scale),
    .add_contributions = trees_add_contributions,
};
