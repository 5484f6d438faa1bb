/* The SplitMix64 stream that the file formats define. */
#ifndef BASIS_BASE_RANDOM_H
#define BASIS_BASE_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PI 3.14159265358979323846

typedef struct random_stream {
    uint64_t state;
} random_stream;

uint64_t random_raw(random_stream *stream);
/* In (0, 1]. */
double random_uniform(random_stream *stream);
double random_normal(random_stream *stream);
uint64_t random_below(random_stream *stream, uint64_t bound);
/* Writes the numbers below `count` in a random order. */
void random_order(random_stream *stream, size_t *order, size_t count);
/* Puts items of `size` bytes in a random order. */
void random_shuffle(random_stream *stream, void *items, size_t count, size_t size);
/* An index, with the probabilities whose running sums are given; NULL means equal ones. */
size_t random_pick(random_stream *stream, const double *running_sums, size_t count);

static inline bool random_chance(random_stream *stream, double probability) {
    return random_uniform(stream) <= probability;
}

/* Every bit of the result depends on every bit given. */
static inline uint64_t random_hash(uint64_t bits) {
    return random_raw(&(random_stream){bits});
}

#endif
