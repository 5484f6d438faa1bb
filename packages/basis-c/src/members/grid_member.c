/* Grids of boxes. Their sum is one feature per output, and is flat between thresholds. */
#include "members/grid_member.h"

#include <stdlib.h>

#include "members/shapley.h"

enum { TILE_ROWS = 64 };

static double row_flops(const member *part) {
    const grid_state *state = part->state;
    return 100 * (double)state->axes.encoder.width +
           10 * (double)state->grids.grids * (double)(state->grids.depth + part->outputs);
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const grid_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    dataset view = coordinates_view(&state->axes, rows);
    dense inputs = dense_scratch(work, min_size(TILE_ROWS, scores.rows), view.inputs);
    for (size_t done = 0; done < scores.rows && job_ok(work); done += TILE_ROWS) {
        inputs.rows = min_size(TILE_ROWS, scores.rows - done);
        for (size_t i = 0; i < inputs.rows; i++)
            dataset_inputs(&view, first + done + i, dense_row(inputs, i));
        thresholds_add(&state->grids, inputs,
                       dense_block(scores, done, 0, inputs.rows, scores.cols));
    }
    scratch_release(work, mark);
}

static void scale(job *work, member *part, const double *factors) {
    grid_state *state = part->state;
    (void)work;
    for (size_t r = 0; r < part->outputs; r++)
        state->grids.gains[r] *= factors[r];
}

_Static_assert((int)MAX_CUTS <= (int)MAX_EXACT_PLAYERS, "every grid is explained exactly");

/* The players are the columns that put the row on another side of a cut than the typical row. */
static void explain_grid(const member *part, size_t grid, const double *inputs, const double *usual,
                         dense worth, dense contributions) {
    const grid_state *state = part->state;
    const thresholds *sum = &state->grids;
    const cut *cuts = sum->cuts + grid * sum->depth;
    size_t columns[MAX_CUTS], flips[MAX_CUTS] = {0}, boxes[1 << MAX_CUTS], players = 0;
    boxes[0] = grid_box(cuts, sum->depth, usual);
    for (size_t differing = boxes[0] ^ grid_box(cuts, sum->depth, inputs); differing;
         differing &= differing - 1) {
        size_t level = (size_t)__builtin_ctz((unsigned)differing), p = 0;
        columns[players] = state->axes.each[cuts[level].input].of.column;
        while (columns[p] != columns[players])
            p++;
        flips[p] |= (size_t)1 << level;
        players += p == players;
    }
    const int8_t *values = sum->values + (grid * sum->outputs << sum->depth);
    for (size_t set = 0; set < (size_t)1 << players; set++) {
        if (set)
            boxes[set] = boxes[set & (set - 1)] ^ flips[__builtin_ctz((unsigned)set)];
        for (size_t r = 0; r < sum->outputs; r++)
            dense_row(worth, set)[r] =
                sum->steps[grid] * values[boxes[set] * sum->outputs + r] * sum->gains[r];
    }
    shapley_add(worth, columns, players, contributions);
}

static void add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                              const dataset *typical, dense contributions) {
    const grid_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns;
    dataset view = coordinates_view(&state->axes, rows),
            typical_view = coordinates_view(&state->axes, typical);
    double *inputs = scratch_doubles(work, view.inputs, 1);
    double *usual = scratch_doubles(work, view.inputs, 1);
    dense worth = dense_scratch(work, 1 << MAX_CUTS, part->outputs);
    if (job_ok(work))
        dataset_inputs(&typical_view, 0, usual);
    for (size_t i = 0; i < contributions.rows / columns && job_ok(work); i++) {
        dataset_inputs(&view, first + i, inputs);
        for (size_t grid = 0; grid < state->grids.grids; grid++)
            explain_grid(part, grid, inputs, usual, worth,
                         dense_block(contributions, i * columns, 0, columns, part->outputs));
    }
    scratch_release(work, mark);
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
    const grid_state *state = part->state;
    const thresholds *sum = &state->grids;
    coordinates_write(out, &state->axes);
    write_u32(out, sum->depth);
    write_u32(out, sum->grids);
    write_cuts(out, sum->cuts, sum->grids * sum->depth);
    write_doubles(out, sum->gains, sum->outputs);
    write_doubles(out, sum->steps, sum->grids);
    write_bytes(out, sum->values, sum->grids * sum->outputs << sum->depth);
}

static void read_grids(reader *in, const member_context *context, member *part) {
    grid_state *state = part->state;
    state->axes = coordinates_read(in, context->table, READS_COLUMN);
    size_t depth = read_below(in, MAX_CUTS + 1, "number of cuts"), values = part->outputs << depth;
    size_t grids = read_count(in, values + depth + sizeof(double));
    thresholds *sum = &state->grids;
    *sum = thresholds_new(in->work, grids, depth, part->outputs);
    read_cuts(in, state->axes.encoder.width, sum->cuts, grids * depth);
    if (!job_ok(in->work))
        return;
    read_doubles_into(in, sum->gains, sum->outputs, "grids");
    read_doubles_into(in, sum->steps, grids, "grids");
    read_bytes(in, sum->values, grids * values);
}

static void clear(void *memory) {
    grid_state *state = memory;
    coordinates_free(&state->axes);
    thresholds_free(&state->grids);
}

const member_kind GRID_MEMBER = {"GRID",
                                 ROLE_THRESHOLDS,
                                 sizeof(grid_state),
                                 clear,
                                 write_grids,
                                 read_grids,
                                 row_flops,
                                 add_scores,
                                 scale,
                                 add_contributions,
                                 .add_derivatives = NULL};
