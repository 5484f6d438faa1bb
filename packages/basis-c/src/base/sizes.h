/* Arithmetic on counts. */
#ifndef BASIS_BASE_SIZES_H
#define BASIS_BASE_SIZES_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t step) {
    return count / step + (count % step != 0);
}

static inline size_t round_up(size_t count, size_t step) {
    return divide_up(count, step) * step;
}

/* Where part `index` starts when `count` items are cut into `parts` nearly equal runs. */
static inline size_t part_start(size_t count, size_t parts, size_t index) {
    return count / parts * index + min_size(index, count % parts);
}

#endif
