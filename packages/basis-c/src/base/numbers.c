#include "base/numbers.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

bool all_finite(const double *values, size_t count) {
    /* Adding one to a full exponent carries into the sign bit. Unlike a test, this vectorises. */
    uint64_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        carries |= (bits & 0x7FF0000000000000u) + 0x0010000000000000u;
    }
    return carries >> 63 == 0;
}

size_t largest_position(const double *values, size_t count) {
    size_t largest = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[largest])
            largest = i;
    return largest;
}

/* The steps depend only on the count, so there is no branch to guess. */
size_t sorted_position(const double *sorted, size_t count, double value) {
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += sorted[low + count / 2 - 1] < value ? count / 2 : 0;
    return low + (count && sorted[low] < value);
}

void sorted_positions(const double *sorted, size_t count, const double *values, size_t value_count,
                      uint32_t *positions) {
    memset(positions, 0, value_count * sizeof *positions);
    while (count) {
        uint32_t half = (uint32_t)((count + 1) / 2), rest = (uint32_t)count / 2;
        const double *probes = sorted + half - 1;
        /* Either way `rest` entries are left. If the count is even, the lower part keeps the probe
         * to make that so. */
        for (size_t i = 0; i < value_count; i++)
            positions[i] += half & -(uint32_t)(probes[positions[i]] < values[i]);
        count = rest;
    }
}
