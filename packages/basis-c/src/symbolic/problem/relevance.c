#include "symbolic/problem/relevance.h"

#include <math.h>

#include "base/memory.h"
#include "base/order.h"

void centre_ranks(job *work, double *values, size_t count) {
    weighted_value *order = scratch_new(work, count, 1, sizeof *order);
    if (!order)
        return;
    for (size_t i = 0; i < count; i++)
        order[i] = (weighted_value){values[i], (double)i};
    sort_weighted(order, count);
    for (size_t first = 0, last = 0; first < count; first = last) {
        while (last < count && order[last].value == order[first].value)
            last++;
        for (size_t i = first; i < last; i++)
            values[(size_t)order[i].weight] = (double)(first + last) / (double)(2 * count) - 0.5;
    }
}

double relevance(const double *standard, const double *ranks, size_t count) {
    enum { BINS = 8 };
    double sizes[BINS] = {0}, centres[BINS] = {0}, widths[BINS] = {0}, width = 0, between = 0;
    for (size_t i = 0; i < count; i++) {
        int bin = (int)fmin(fmax(BINS / 2 + 2.5 * standard[i], 0), BINS - 1);
        sizes[bin]++;
        centres[bin] += ranks[i];
        widths[bin] += fabs(ranks[i]);
        width += fabs(ranks[i]) / (double)count;
    }
    for (int bin = 0; bin < BINS; bin++) {
        double excess = widths[bin] - width * sizes[bin];
        between += (centres[bin] * centres[bin] + 4 * excess * excess) / fmax(sizes[bin], 1);
    }
    return between;
}
