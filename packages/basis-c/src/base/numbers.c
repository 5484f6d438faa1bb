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

size_t sorted_position(const double *sorted, size_t count, double value) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sorted[middle] < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
