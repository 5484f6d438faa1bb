/* Small questions about numbers and plain arrays of them. */
#ifndef BASIS_BASE_NUMBERS_H
#define BASIS_BASE_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Without volatile, GCC 12's vectoriser drops the rounding of two adjacent values. */
static inline double to_float32(double value) {
    volatile float rounded = (float)value;
    return rounded;
}

bool all_finite(const double *values, size_t count);
/* The first of equals. */
size_t largest_position(const double *values, size_t count);
/* The first position in an ascending array whose value is not below `value`. */
size_t sorted_position(const double *sorted, size_t count, double value);
/* The same for many values, whose searches overlap. */
void sorted_positions(const double *sorted, size_t count, const double *values, size_t value_count,
                      uint32_t *positions);

#endif
