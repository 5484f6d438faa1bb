/* Grids of boxes. Their sum is one feature per output, and is flat between thresholds. */
#include "members/member.h"
#include "members/shapley.h"

enum { TILE_ROWS = 64 };

static size_t width(const member *part) {
    return part->outputs;
}

static double row_flops(const member *part) {
    return 100 * (double)part->axes.encoder.width +
           10 * (double)part->grids.grids * (double)(part->grids.depth + part->outputs);
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    scratch_mark mark = scratch_top(work);
    dataset view = member_view(part, rows);
    dense inputs = dense_scratch(work, min_size(TILE_ROWS, scores.rows), view.inputs);
    for (size_t done = 0; done < scores.rows && job_ok(work); done += TILE_ROWS) {
        inputs.rows = min_size(TILE_ROWS, scores.rows - done);
        for (size_t i = 0; i < inputs.rows; i++)
            dataset_inputs(&view, first + done + i, dense_row(inputs, i));
        thresholds_add(&part->grids, inputs,
                       dense_block(scores, done, 0, inputs.rows, scores.cols));
    }
    scratch_release(work, mark);
}

static void add_slopes(job *work, const member *part, const dataset *rows, size_t first,
                       dense slopes) {
    (void)work, (void)part, (void)rows, (void)first, (void)slopes;
}

static void features(job *work, const member *part, const dataset *rows, size_t first, dense out) {
    dense_clear(out);
    add_scores(work, part, rows, first, out);
}

static void coefficients(job *work, const member *part, dense slopes, double *intercepts) {
    (void)work, (void)intercepts;
    for (size_t r = 0; r < part->outputs; r++)
        dense_row(slopes, r)[r] = 1;
}

static void scale(job *work, member *part, const double *factors) {
    (void)work;
    for (size_t r = 0; r < part->outputs; r++)
        part->grids.gains[r] *= factors[r];
}

_Static_assert((int)MAX_CUTS <= (int)MAX_EXACT_PLAYERS, "every grid is explained exactly");

/* The players are the columns that put the row on another side of a cut than the typical row. */
static void explain_grid(const member *part, size_t grid, const double *inputs, const double *usual,
                         dense worth, dense contributions) {
    const thresholds *sum = &part->grids;
    const cut *cuts = sum->cuts + grid * sum->depth;
    size_t columns[MAX_CUTS], flips[MAX_CUTS] = {0}, boxes[1 << MAX_CUTS], players = 0;
    boxes[0] = grid_box(cuts, sum->depth, usual);
    for (size_t differing = boxes[0] ^ grid_box(cuts, sum->depth, inputs); differing;
         differing &= differing - 1) {
        size_t level = (size_t)__builtin_ctz((unsigned)differing), p = 0;
        columns[players] = part->axes.each[cuts[level].input].of.column;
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
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns;
    dataset view = member_view(part, rows), typical_view = member_view(part, typical);
    double *inputs = scratch_doubles(work, view.inputs, 1);
    double *usual = scratch_doubles(work, view.inputs, 1);
    dense worth = dense_scratch(work, 1 << MAX_CUTS, part->outputs);
    if (job_ok(work))
        dataset_inputs(&typical_view, 0, usual);
    for (size_t i = 0; i < contributions.rows / columns && job_ok(work); i++) {
        dataset_inputs(&view, first + i, inputs);
        for (size_t grid = 0; grid < part->grids.grids; grid++)
            explain_grid(part, grid, inputs, usual, worth,
                         dense_block(contributions, i * columns, 0, columns, part->outputs));
    }
    scratch_release(work, mark);
}

const member_kind THRESHOLDS_MEMBER = {width,      row_flops,         add_scores,
                                       add_slopes, features,          coefficients,
                                       scale,      add_contributions, ROLE_THRESHOLDS};
