#include "base/random.h"

#include <math.h>

uint64_t random_raw(random_stream *stream) {
    uint64_t bits = stream->state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

double random_uniform(random_stream *stream) {
    return ((double)(random_raw(stream) >> 11) + 0.5) * 0x1p-53;
}

double random_normal(random_stream *stream) {
    double radius = sqrt(-2 * log(random_uniform(stream)));
    return radius * cos(2 * PI * random_uniform(stream));
}

uint64_t random_below(random_stream *stream, uint64_t bound) {
    uint64_t raw = random_raw(stream);
    /* 2^64 mod bound is below bound, so the division that finds it is almost never needed. */
    while (raw < bound && raw < -bound % bound)
        raw = random_raw(stream);
    return raw % bound;
}

void random_order(random_stream *stream, size_t *order, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)random_below(stream, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

void random_shuffle(random_stream *stream, void *items, size_t count, size_t size) {
    unsigned char *bytes = items;
    for (size_t i = 1; i < count; i++) {
        size_t other = (size_t)random_below(stream, i + 1);
        for (size_t b = 0; b < size; b++) {
            unsigned char held = bytes[i * size + b];
            bytes[i * size + b] = bytes[other * size + b];
            bytes[other * size + b] = held;
        }
    }
}

size_t random_pick(random_stream *stream, const double *running_sums, size_t count) {
    double total = running_sums ? running_sums[count - 1] : (double)count;
    double point = fmin(random_uniform(stream) * total, nextafter(total, 0));
    if (!running_sums)
        return (size_t)point;
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (running_sums[middle] > point)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
