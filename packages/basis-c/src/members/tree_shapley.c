/* Exact Shapley values of trees against one typical row (Lundberg and others, 2020). Follow the
 * tree from its root. Where the way depends on whether a column has the row's cell or the typical
 * one, follow both. A leaf of value v that needs m columns to be the row's and n to be typical
 * gives
 *
 *     v·(m − 1)!·n!/(m + n)!  to each of the m,    and    −v·m!·(n − 1)!/(m + n)!  to the n.
 *
 * Leaves add both amounts to two running totals. A column gets what one of these gains during the
 * walk below the cut at which it was decided.
 */
#include "members/tree_member.h"

/* What is known of a column on the way to a leaf. */
typedef enum { UNDECIDED, OWN, TYPICAL } column_choice;

enum { MAX_DECIDED = 2 * MAX_LEAVES };

typedef struct walk {
    const tree_state *state;
    size_t outputs;
    size_t (*columns)[2];   /* per input */
    uint8_t (*bins)[4];     /* per input, for each choice of the sides that are the row's own */
    uint8_t *choices;       /* per column */
    const double *inverses; /* of the whole numbers, and 0 for 0 */
    const tree_cut *cuts;
    const int8_t *values;
    double step;
    double *totals[3]; /* per output, for OWN and for TYPICAL */
    dense out;
} walk;

/* The ways that a cut on two columns may still send the row, a bit for each. */
static unsigned possible_ways(const walk *w, const tree_cut *cut) {
    const size_t *columns = w->columns[cut->input];
    unsigned first = w->choices[columns[0]], second = w->choices[columns[1]], ways = 0;
    for (unsigned own = 0; own < 4; own++)
        if (first != (own & 1 ? TYPICAL : OWN) && second != (own & 2 ? TYPICAL : OWN))
            ways |= 1u << cut_takes(cut, w->bins[cut->input][own]);
    return ways;
}

static inline void add_total(const walk *w, size_t column, column_choice choice, double sign) {
    double *out = dense_row(w->out, column);
    const double *totals = w->totals[choice];
    out[0] += sign * totals[0];
    for (size_t r = 1; r < w->outputs; r++)
        out[r] += sign * totals[r];
}

/* So far m columns are the row's own and n are typical. `share` is m!·n!/(m + n)!. */
static void descend(const walk *w, size_t place, size_t m, size_t n, double share) {
    while (place < MAX_LEAVES) {
        const tree_cut *cut = &w->cuts[place];
        const size_t *columns = w->columns[cut->input];
        size_t column = columns[0], if_own = place, if_typical = place;
        if (columns[0] == columns[1]) {
            const uint8_t *bins = w->bins[cut->input];
            unsigned choice = w->choices[column];
            if_own = cut->next[cut_takes(cut, bins[choice == TYPICAL ? 0 : 3])];
            if_typical = cut->next[cut_takes(cut, bins[choice == OWN ? 3 : 0])];
            if (if_own == if_typical) {
                place = if_own;
                continue;
            }
        } else {
            unsigned ways = possible_ways(w, cut);
            if (ways != 3) {
                place = cut->next[ways >> 1];
                continue;
            }
            column = columns[w->choices[column] != UNDECIDED];
        }
        share *= w->inverses[m + n + 1];
        add_total(w, column, OWN, -1);
        w->choices[column] = OWN;
        descend(w, if_own, m + 1, n, share * (double)(int)(m + 1));
        add_total(w, column, OWN, 1);
        add_total(w, column, TYPICAL, 1);
        w->choices[column] = TYPICAL;
        descend(w, if_typical, m, n + 1, share * (double)(int)(n + 1));
        add_total(w, column, TYPICAL, -1);
        w->choices[column] = UNDECIDED;
        return;
    }
    for (size_t r = 0; r < w->outputs; r++) {
        double value =
            share * w->step * w->values[(place - MAX_LEAVES) * w->outputs + r] * w->state->gains[r];
        w->totals[OWN][r] += value * w->inverses[m];
        w->totals[TYPICAL][r] += value * w->inverses[n];
    }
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
    size_t count = contributions.rows / columns, outputs = part->outputs;
    double inverses[MAX_DECIDED + 1] = {0}, *totals = scratch_doubles(work, 2, outputs);
    uint8_t (*bins)[4] = scratch_new(work, count, inputs, sizeof *bins);
    walk w = {state, outputs, scratch_new(work, inputs, 1, sizeof *w.columns),
              .choices = scratch_new(work, columns, 1, 1), .inverses = inverses};
    if (!job_ok(work))
        return;
    w.totals[OWN] = totals;
    w.totals[TYPICAL] = totals + outputs;
    for (size_t k = 1; k <= MAX_DECIDED; k++)
        inverses[k] = 1 / (double)k;
    for (size_t i = 0; i < count; i++) {
        w.bins = bins + i * inputs;
        read_bins(&w, rows, first + i, typical);
    }
    /* All rows take one tree, which stays in the cache, and whose branches the processor learns. */
    for (size_t t = 0; t < state->count && job_poll(work); t++) {
        w.cuts = state->cuts + state->cut_starts[t];
        w.values = tree_values(state, t, outputs);
        w.step = state->steps[t];
        for (size_t i = 0; i < count; i++) {
            w.bins = bins + i * inputs;
            w.out = dense_block(contributions, i * columns, 0, columns, outputs);
            for (size_t r = 0; r < outputs; r++)
                w.totals[OWN][r] = w.totals[TYPICAL][r] = 0;
            descend(&w, 0, 0, 0, 1);
        }
    }
    scratch_release(work, mark);
}
