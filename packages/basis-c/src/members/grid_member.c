/* Grids of boxes. Their sum is one feature per output, and is flat between thresholds. */
#include "members/grid_member.h"

#include <stdlib.h>
#include <string.h>

#include "base/build.h"
#include "members/cell_sums.h"
#include "members/shapley.h"

static int by_cut(const void *first, const void *second) {
    const cut *a = first, *b = second;
    return a->input != b->input ? (a->input > b->input) - (a->input < b->input)
                                : (a->threshold > b->threshold) - (a->threshold < b->threshold);
}

/* The distinct cuts in order, for memory_free. */
static cut *list_cuts(job *work, const cut *cuts, size_t count, size_t *distinct) {
    cut *listed = memory_copy(work, cuts, count, sizeof *cuts);
    *distinct = 0;
    if (listed)
        qsort(listed, count, sizeof *listed, by_cut);
    for (size_t c = 0; c < count && listed; c++)
        if (c == 0 || by_cut(&listed[c], &listed[*distinct - 1]))
            listed[(*distinct)++] = listed[c];
    return listed;
}

static size_t place_of(const cut *one, const cut *listed, size_t distinct) {
    return (size_t)((const cut *)bsearch(one, listed, distinct, sizeof *listed, by_cut) - listed);
}

void grids_compile(job *work, grid_state *state) {
    size_t count = state->grids.grids * state->grids.depth, distinct;
    cut *listed = list_cuts(work, state->grids.cuts, count, &distinct);
    border_cut *binned = memory_new(work, distinct, 1, sizeof *binned);
    state->borders = memory_doubles(work, distinct, 1);
    state->runs =
        memory_new(work, state->axes.encoder.width + distinct / UINT8_MAX, 1, sizeof *state->runs);
    state->bin_cuts = memory_new(work, count, 1, sizeof *state->bin_cuts);
    border_run *run = NULL;
    for (size_t c = 0; c < distinct && job_ok(work); c++) {
        if (!run || run->input != listed[c].input || run->count == UINT8_MAX)
            *(run = &state->runs[state->run_count++]) = (border_run){listed[c].input, c, 0};
        state->borders[c] = listed[c].threshold;
        binned[c] = (border_cut){(uint32_t)state->run_count - 1, (uint8_t)run->count++};
    }
    for (size_t c = 0; c < count && job_ok(work); c++)
        state->bin_cuts[c] = binned[place_of(&state->grids.cuts[c], listed, distinct)];
    memory_free(binned);
    memory_free(listed);
}

static double row_flops(const member *part) {
    const grid_state *state = part->state;
    return 100 * (double)state->axes.encoder.width +
           4 * (double)state->grids.grids * (double)(state->grids.depth + part->outputs);
}

static const int8_t *grid_values(const thresholds *sum, size_t grid) {
    return sum->values + (grid * sum->outputs << sum->depth);
}

static void read_bins(const grid_state *state, row_tile *tile, bin_column *columns) {
    double values[BINNED_ROWS];
    for (size_t k = 0; k < state->run_count; k++) {
        border_run run = state->runs[k];
        row_tile_coordinate(tile, &state->axes.each[run.input], values);
        bins_fill(&columns[k], state->borders + run.first, run.count, values, tile->count);
    }
}

static void add_tile(const grid_state *state, row_tile *tile, cell_sums *all) {
    const kernels *cpu = kernels_f64();
    const thresholds *sum = &state->grids;
    read_bins(state, tile, all->columns);
    for (size_t g = 0; g < sum->grids; g++) {
        cpu->find_boxes(state->bin_cuts + g * sum->depth, sum->depth, all->columns, tile->count,
                        all->cells);
        cpu->add_cells(grid_values(sum, g), (size_t)1 << sum->depth, sum->outputs, sum->steps[g],
                       all->cells, tile->count, all->table, all->sums.at);
    }
}

static void add_singly(job *work, const grid_state *state, const row_tile *tile,
                       const cell_sums *all) {
    const thresholds *sum = &state->grids;
    dataset view = coordinates_view(&state->axes, tile->rows);
    double *inputs = scratch_doubles(work, view.inputs, 1);
    for (size_t i = 0; i < tile->count && inputs; i++) {
        dataset_inputs(&view, tile->first + i, inputs);
        for (size_t g = 0; g < sum->grids; g++)
            cell_sums_add(all, i, sum->steps[g],
                          grid_values(sum, g) +
                              grid_box(sum->cuts + g * sum->depth, sum->depth, inputs) *
                                  sum->outputs);
    }
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const grid_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    cell_sums all = cell_sums_new(work, scores.rows, state->run_count,
                                  (size_t)1 << state->grids.depth, part->outputs);
    row_tile tile;
    for (size_t done = 0; done < scores.rows && job_ok(work); done += tile.count) {
        row_tile_open(&tile, rows, first + done, scores.rows - done);
        if (tile.count >= MIN_BINNED_ROWS)
            add_tile(state, &tile, &all);
        else
            add_singly(work, state, &tile, &all);
        cell_sums_finish(&all, state->grids.gains,
                         dense_block(scores, done, 0, tile.count, scores.cols));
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

/* The Shapley values of one box of a grid. */
typedef struct box_shares {
    bool known;
    size_t players, columns[MAX_CUTS];
    dense values; /* a row per player */
} box_shares;

/* The players are the columns that put the box on another side of a cut than the typical row. */
static void explain_box(const grid_state *state, size_t grid, size_t box, size_t typical_box,
                        dense worth, box_shares *found) {
    static const size_t IN_ORDER[MAX_CUTS] = {0, 1, 2, 3, 4, 5};
    const thresholds *sum = &state->grids;
    const cut *cuts = sum->cuts + grid * sum->depth;
    size_t *columns = found->columns, flips[MAX_CUTS] = {0}, boxes[1 << MAX_CUTS], players = 0;
    boxes[0] = typical_box;
    for (size_t differing = typical_box ^ box; differing; differing &= differing - 1) {
        size_t level = (size_t)__builtin_ctz((unsigned)differing), p = 0;
        columns[players] = state->axes.each[cuts[level].input].of.column;
        while (columns[p] != columns[players])
            p++;
        flips[p] |= (size_t)1 << level;
        players += p == players;
    }
    const int8_t *values = grid_values(sum, grid);
    for (size_t set = 0; set < (size_t)1 << players; set++) {
        if (set)
            boxes[set] = boxes[set & (set - 1)] ^ flips[__builtin_ctz((unsigned)set)];
        for (size_t r = 0; r < sum->outputs; r++)
            dense_row(worth, set)[r] =
                sum->steps[grid] * values[boxes[set] * sum->outputs + r] * sum->gains[r];
    }
    memset(found->values.at, 0, players * sum->outputs * sizeof(double));
    shapley_add(worth, IN_ORDER, players, found->values);
    found->players = players;
    found->known = true;
}

/* Rows in the same box get the same values, so each box is explained once per tile. */
static void add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                              const dataset *typical, dense contributions) {
    const grid_state *state = part->state;
    const thresholds *sum = &state->grids;
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns, count = contributions.rows / columns,
           outputs = part->outputs, boxes = (size_t)1 << sum->depth;
    dataset typical_view = coordinates_view(&state->axes, typical);
    double *usual = scratch_doubles(work, typical_view.inputs, 1);
    double *room = scratch_doubles(work, boxes * sum->depth, outputs);
    bin_column *bins = scratch_new(work, state->run_count, 1, sizeof *bins);
    dense worth = dense_scratch(work, boxes, outputs);
    if (!job_ok(work))
        return;
    dataset_inputs(&typical_view, 0, usual);
    box_shares shares[1 << MAX_CUTS];
    for (size_t box = 0; box < boxes; box++)
        shares[box].values = dense_of(room + box * sum->depth * outputs, sum->depth, outputs);
    row_tile tile;
    for (size_t done = 0; done < count && job_poll(work); done += tile.count) {
        row_tile_open(&tile, rows, first + done, count - done);
        read_bins(state, &tile, bins);
        for (size_t g = 0; g < sum->grids; g++) {
            uint8_t found[BINNED_ROWS];
            size_t typical_box = grid_box(sum->cuts + g * sum->depth, sum->depth, usual);
            kernels_f64()->find_boxes(state->bin_cuts + g * sum->depth, sum->depth, bins,
                                      tile.count, found);
            for (size_t i = 0; i < tile.count; i++)
                shares[found[i]].known = false;
            for (size_t i = 0; i < tile.count; i++) {
                box_shares *own = &shares[found[i]];
                if (!own->known)
                    explain_box(state, g, found[i], typical_box, worth, own);
                for (size_t r = 0; r < outputs; r++)
                    for (size_t p = 0; p < own->players; p++)
                        dense_row(contributions, (done + i) * columns + own->columns[p])[r] +=
                            own->values.at[p * outputs + r];
            }
        }
    }
    scratch_release(work, mark);
}

/* Grids take the same cuts again and again, so each is listed once. */
static void write_cuts(writer *out, const cut *cuts, size_t count) {
    size_t distinct;
    cut *listed = list_cuts(out->work, cuts, count, &distinct);
    if (!listed)
        return;
    write_u32(out, distinct);
    for (size_t c = 0; c < distinct; c++) {
        write_varint(out, listed[c].input);
        write_f64(out, listed[c].threshold);
    }
    for (size_t c = 0; c < count; c++)
        write_varint(out, (uint32_t)place_of(&cuts[c], listed, distinct));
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
    grids_compile(in->work, state);
}

static void clear(void *memory) {
    grid_state *state = memory;
    coordinates_free(&state->axes);
    thresholds_free(&state->grids);
    memory_free(state->borders);
    memory_free(state->runs);
    memory_free(state->bin_cuts);
}

const member_kind GRID_MEMBER = {
    .tag = "GRID",
    .role = ROLE_THRESHOLDS,
    .state_size = sizeof(grid_state),
    .clear = clear,
    .write = UNLESS_SCORING(write_grids),
    .read = read_grids,
    .row_flops = row_flops,
    .add_scores = add_scores,
    .scale = UNLESS_SCORING(scale),
    .add_contributions = add_contributions,
};
