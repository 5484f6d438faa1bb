/* A grid's boxes are only partly ordered,
 * so they get Hildreth's method: each ordered pair in turn moves to agreement, and may take back
 * what it moved before. A last pass removes any violation that is left.
 */
#include "learners/boosting/monotone_grid.h"

#include <math.h>

/* Enough to carry a change across the boxes several times over. */
enum { SWEEPS = 30, MAX_BOXES = 1 << MAX_CUTS };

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
