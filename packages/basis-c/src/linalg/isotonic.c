/* Solved exactly, by pooling adjacent violators. */
#include "linalg/isotonic.h"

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
