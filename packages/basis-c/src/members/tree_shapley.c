/* Exact Shapley values of trees against one typical row (Lundberg and others, 2020). Follow the
 * tree from its root. Where the way depends on whether a column has the row's cell or the typical
 * one, follow both. A leaf of value v that needs m columns to be the row's and n to be typical
 * gives
 *
 *     v·(m − 1)!·n!/(m + n)!  to each of the m,    and    −v·m!·(n − 1)!/(m + n)!  to each of the
 * n.
 */
#include "members/tree_member.h"

/* What is known of a column on the way to a leaf. */
typedef enum { UNDECIDED, OWN, TYPICAL } column_choice;

typedef struct walk {
    const tree_state *state;
    size_t outputs;
    size_t (*columns)[2]; /* per input */
    uint8_t (*bins)[4];   /* per input, for each choice of the sides that are the row's own */
    uint8_t *choices;     /* per column */
    size_t decided[2 * MAX_LEAVES], count, own_count;
    const tree_cut *cuts;
    const int8_t *values;
    double step;
    dense out;
} walk;

/* `share` is m!·n!/(m + n)!. */
static void credit_leaf(const walk *w, size_t leaf, double share) {
    double shares[] = {[OWN] = share / (double)max_size(w->own_count, 1),
                       [TYPICAL] = -share / (double)max_size(w->count - w->own_count, 1)};
    for (size_t r = 0; r < w->outputs; r++) {
        double value = w->step * w->values[leaf * w->outputs + r] * w->state->gains[r];
        for (size_t k = 0; k < w->count; k++)
            dense_row(w->out, w->decided[k])[r] += value * shares[w->choices[w->decided[k]]];
    }
}

/* The ways that a cut may still send the row, a bit for each. */
static unsigned possible_ways(const walk *w, const tree_cut *cut) {
    const size_t *columns = w->columns[cut->input];
    const uint8_t *bins = w->bins[cut->input];
    unsigned first = w->choices[columns[0]], second = w->choices[columns[1]], ways = 0;
    if (columns[0] == columns[1])
        return (unsigned)(first != TYPICAL) << cut_takes(cut, bins[3]) |
               (unsigned)(first != OWN) << cut_takes(cut, bins[0]);
    for (unsigned own = 0; own < 4; own++)
        if (first != (own & 1 ? TYPICAL : OWN) && second != (own & 2 ? TYPICAL : OWN))
            ways |= 1u << cut_takes(cut, bins[own]);
    return ways;
}

static void descend(walk *w, size_t place, double share) {
    unsigned ways = 0;
    while (place < MAX_LEAVES && (ways = possible_ways(w, &w->cuts[place])) != 3)
        place = w->cuts[place].next[ways >> 1];
    if (place >= MAX_LEAVES) {
        credit_leaf(w, place - MAX_LEAVES, share);
        return;
    }
    const size_t *columns = w->columns[w->cuts[place].input];
    size_t column = w->decided[w->count++] = columns[w->choices[columns[0]] != UNDECIDED];
    w->choices[column] = OWN;
    w->own_count++;
    descend(w, place, share * (double)w->own_count / (double)w->count);
    w->choices[column] = TYPICAL;
    w->own_count--;
    descend(w, place, share * (double)(w->count - w->own_count) / (double)w->count);
    w->choices[column] = UNDECIDED;
    w->count--;
}

static void read_bins(const walk *w, const dataset *rows, size_t row, const dataset *typical) {
    for (size_t j = 0; j < w->state->axes.encoder.width; j++) {
        const coordinate *axis = &w->state->axes.each[j];
        variable_cells own = variable_cells_of(&axis->of, rows, row),
                       usual = variable_cells_of(&axis->of, typical, 0);
        w->columns[j][0] = variable_column(&axis->of, 0);
        w->columns[j][1] = variable_column(&axis->of, 1);
        for (unsigned sides = 0; sides < 4; sides += axis->of.pair ? 1 : 3)
            w->bins[j][sides] =
                tree_bin(w->state, j, coordinate_value(axis, mixed_cells(own, usual, sides)));
    }
}

void trees_add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                             const dataset *typical, dense contributions) {
    const tree_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns, inputs = state->axes.encoder.width;
    walk w = {state, part->outputs, scratch_new(work, inputs, 1, sizeof *w.columns),
              scratch_new(work, inputs, 1, sizeof *w.bins),
              .choices = scratch_new(work, columns, 1, 1)};
    for (size_t i = 0; i < contributions.rows / columns && job_poll(work); i++) {
        read_bins(&w, rows, first + i, typical);
        w.out = dense_block(contributions, i * columns, 0, columns, part->outputs);
        for (size_t t = 0; t < state->count; t++) {
            w.cuts = state->cuts + state->cut_starts[t];
            w.values = tree_values(state, t, part->outputs);
            w.step = state->steps[t];
            descend(&w, 0, 1);
        }
    }
    scratch_release(work, mark);
}
