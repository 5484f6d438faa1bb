#include "members/shapley.h"

void shapley_add(dense worth, const size_t *columns, size_t players, dense contributions) {
    /* 1/(n·C(n − 1, |S|)) */
    static const double WEIGHTS[MAX_EXACT_PLAYERS + 1][MAX_EXACT_PLAYERS] = {
        {0},
        {1},
        {1. / 2, 1. / 2},
        {1. / 3, 1. / 6, 1. / 3},
        {1. / 4, 1. / 12, 1. / 12, 1. / 4},
        {1. / 5, 1. / 20, 1. / 30, 1. / 20, 1. / 5},
        {1. / 6, 1. / 30, 1. / 60, 1. / 60, 1. / 30, 1. / 6}};
    static const uint8_t SIZES[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                                    1, 2, 2, 3, 2, 3, 3, 4, 2, 3, 3, 4, 3, 4, 4, 5};
    for (size_t p = 0; p < players; p++)
        for (size_t r = 0, bit = (size_t)1 << p; r < worth.cols; r++) {
            double share = 0;
            /* `others` counts through the sets that lack p, with p's bit taken out. */
            for (size_t others = 0; others < (size_t)1 << (players - 1); others++) {
                size_t set = others + (others & -bit);
                share += WEIGHTS[players][SIZES[others]] *
                         (dense_row(worth, set | bit)[r] - dense_row(worth, set)[r]);
            }
            dense_row(contributions, columns[p])[r] += share;
        }
}
