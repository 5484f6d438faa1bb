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
    unsigned all = (1u << players) - 1;
    for (unsigned set = 0; set < all; set++) {
        double weight = WEIGHTS[players][__builtin_popcount(set)];
        for (unsigned absent = all & ~set; absent; absent &= absent - 1) {
            int p = __builtin_ctz(absent);
            const double *with = dense_row(worth, set | 1u << p), *without = dense_row(worth, set);
            for (size_t r = 0; r < worth.cols; r++)
                dense_row(contributions, columns[p])[r] += weight * (with[r] - without[r]);
        }
    }
}
