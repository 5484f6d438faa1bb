/* Running sums of squares that neither overflow nor lose digits. */
#ifndef BASIS_BASE_VARIANCE_H
#define BASIS_BASE_VARIANCE_H

#include <math.h>

/* The root of a sum of squares, held as scale·√sum so that no square overflows or vanishes. */
typedef struct length {
    double scale, sum;
} length;

static inline void length_add(length *total, double value) {
    double size = fabs(value);
    if (size > total->scale) {
        total->sum = 1 + total->sum * (total->scale / size) * (total->scale / size);
        total->scale = size;
    } else if (size > 0) {
        total->sum += (size / total->scale) * (size / total->scale);
    }
}

/* Welford's running variance, measured from the first value so that an offset costs no digits. */
typedef struct running_variance {
    double weight, origin, mean;
    length deviations;
} running_variance;

static inline void variance_add(running_variance *total, double value, double weight) {
    if (total->weight == 0)
        total->origin = value;
    double gap = value - total->origin - total->mean, share = weight / (total->weight + weight);
    length_add(&total->deviations, gap * sqrt(total->weight * share));
    total->mean += share * gap;
    total->weight += weight;
}

#endif
