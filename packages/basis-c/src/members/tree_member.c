#include "members/tree_member.h"

#include "base/numbers.h"

/* A tile's bins, and one tree, stay in the first-level cache. */
enum { TILE_ROWS = 192 };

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

uint8_t tree_bin(const tree_state *state, size_t input, double value) {
    size_t first = state->border_starts[input], count = state->border_starts[input + 1] - first;
    return (uint8_t)(count ? sorted_position(state->borders + first, count, value)
                           : (size_t)fmax(0, fmin(value, SET_LEVELS - 1)));
}

static double row_flops(const member *part) {
    const tree_state *state = part->state;
    return 200 * (double)state->axes.encoder.width +
           10 * (double)state->count * (double)(30 + part->outputs);
}

/* All rows take one step down before any takes the next, so the processor works on many at once and
 * has no branch to guess. */
static void find_leaves(const tree_cut *cuts, const uint8_t *bins, size_t rows, uint16_t *places) {
    uint8_t moving[TILE_ROWS];
    for (size_t i = 0; i < rows; i++) {
        places[i] = 0;
        moving[i] = (uint8_t)i;
    }
    for (size_t count = rows, left; count; count = left) {
        left = 0;
        for (size_t k = 0; k < count; k++) {
            uint8_t i = moving[left] = moving[k];
            const tree_cut *cut = &cuts[places[i]];
            places[i] = cut->next[cut_takes(cut, bins[cut->input * TILE_ROWS + i])];
            left += places[i] < MAX_LEAVES;
        }
    }
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const tree_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    dataset view = coordinates_view(&state->axes, rows);
    size_t outputs = part->outputs;
    double *inputs = scratch_doubles(work, view.inputs, 1);
    uint8_t *bins = scratch_uninitialised(work, view.inputs, TILE_ROWS, 1);
    dense sums =
        dense_of(scratch_doubles(work, min_size(TILE_ROWS, scores.rows), outputs), 0, outputs);
    for (size_t done = 0; done < scores.rows && job_ok(work); done += TILE_ROWS) {
        sums.rows = min_size(TILE_ROWS, scores.rows - done);
        dense_clear(sums);
        for (size_t i = 0; i < sums.rows; i++) {
            dataset_inputs(&view, first + done + i, inputs);
            for (size_t j = 0; j < view.inputs; j++)
                bins[j * TILE_ROWS + i] = tree_bin(state, j, inputs[j]);
        }
        for (size_t t = 0; t < state->count; t++) {
            uint16_t places[TILE_ROWS];
            find_leaves(state->cuts + state->cut_starts[t], bins, sums.rows, places);
            const int8_t *values = tree_values(state, t, outputs);
            for (size_t r = 0; r < outputs; r++)
                for (size_t i = 0; i < sums.rows; i++)
                    sums.at[i * outputs + r] +=
                        state->steps[t] * values[(size_t)(places[i] - MAX_LEAVES) * outputs + r];
        }
        for (size_t i = 0; i < sums.rows; i++)
            for (size_t r = 0; r < outputs; r++)
                dense_row(scores, done + i)[r] += state->gains[r] * dense_row(sums, i)[r];
    }
    scratch_release(work, mark);
}

static void scale(job *work, member *part, const double *factors) {
    (void)work;
    tree_state *state = part->state;
    for (size_t r = 0; r < part->outputs; r++)
        state->gains[r] *= factors[r];
}

static size_t border_count(const tree_state *state, size_t input) {
    return state->border_starts[input + 1] - state->border_starts[input];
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

const member_kind TREE_MEMBER = {"TREE",
                                 ROLE_THRESHOLDS,
                                 sizeof(tree_state),
                                 clear,
                                 write_trees,
                                 read_trees,
                                 row_flops,
                                 add_scores,
                                 scale,
                                 trees_add_contributions,
                                 .add_derivatives = NULL};
