/* A curve is solved exactly, by pooling adjacent violators. A grid's boxes are only partly ordered,
 * so they get Hildreth's method: each ordered pair in turn moves to agreement, and may take back
 * what it moved before. A last pass removes any violation that is left.
 */
#include "solvers/isotonic.h"

#include <math.h>

/* Enough to carry a change across the boxes several times over. */
enum { SWEEPS = 30, MAX_BOXES = 1 << MAX_CUTS };

void isotonic_curve(job *work, double *values, size_t step, const double *weights, size_t count,
                    int direction) {
    scratch_mark mark = scratch_top(work);
    struct pool {
        double mean, weight;
        size_t end;
    } *pools = scratch_new(work, count, 1, sizeof *pools);
    size_t used = 0;
    for (size_t k = 0; k < count && pools; k++) {
        struct pool next = {values[k * step], weights ? weights[k] : 1, k + 1};
        while (used && direction * (next.mean - pools[used - 1].mean) < 0) {
            struct pool last = pools[--used];
            if (last.weight > 0)
                next.mean = last.mean +
                            (next.mean - last.mean) * (next.weight / (next.weight + last.weight));
            next.weight += last.weight;
        }
        pools[used++] = next;
    }
    for (size_t k = 0, p = 0; p < used; p++)
        for (; k < pools[p].end; k++)
            values[k * step] = pools[p].mean;
    scratch_release(work, mark);
}

typedef struct ordered_pair {
    size_t low, high;
} ordered_pair;

/* Lists the pairs of boxes that a rise in one constrained input leads between. Each pair comes
 * after all those that end at its `low`. */
static size_t list_pairs(const bin_cut *cuts, size_t depth, const int *directions,
                         ordered_pair *pairs) {
    /* To be above a cut is to be above the lower ones on its input, so some boxes hold no point. */
    size_t implied[MAX_CUTS] = {0}, falling = 0, count = 0;
    for (size_t a = 0; a < depth; a++) {
        falling |= (size_t)(directions[cuts[a].input] < 0) << a;
        for (size_t b = 0; b < depth; b++)
            implied[a] |=
                (size_t)(cuts[b].input == cuts[a].input && cuts[b].border <= cuts[a].border) << b;
    }
    bool possible[MAX_BOXES];
    for (size_t box = 0; box < (size_t)1 << depth; box++) {
        possible[box] = true;
        for (size_t a = 0; a < depth; a++)
            possible[box] &= !(box >> a & 1) || (box & implied[a]) == implied[a];
    }
    for (size_t rank = 0; rank < (size_t)1 << depth; rank++)
        for (size_t a = 0, low = rank ^ falling; a < depth && possible[low]; a++) {
            int direction = directions[cuts[a].input];
            size_t high = direction > 0 ? low | implied[a] : low;
            for (size_t b = 0; b < depth && direction < 0; b++)
                high &= ~((implied[b] >> a & 1) << b);
            if (high != low)
                pairs[count++] = (ordered_pair){low, high};
        }
    return count;
}

void isotonic_grid(const bin_cut *cuts, size_t depth, const int *directions, dense values,
                   dense weights, double penalty) {
    ordered_pair pairs[MAX_BOXES * MAX_CUTS];
    size_t count = list_pairs(cuts, depth, directions, pairs);
    for (size_t r = 0; r < values.cols; r++) {
        double forces[COUNT_OF(pairs)] = {0};
        for (int sweep = 0; sweep <= SWEEPS; sweep++)
            for (size_t p = 0; p < count; p++) {
                double *low = dense_row(values, pairs[p].low) + r,
                       *high = dense_row(values, pairs[p].high) + r;
                if (sweep == SWEEPS) {
                    *high = fmax(*high, *low);
                    continue;
                }
                double low_give = 1 / (dense_row(weights, pairs[p].low)[r] + penalty),
                       high_give = 1 / (dense_row(weights, pairs[p].high)[r] + penalty);
                double force = fmax((*low - *high) / (low_give + high_give), -forces[p]);
                forces[p] += force;
                *low -= force * low_give;
                *high += force * high_give;
            }
    }
}
