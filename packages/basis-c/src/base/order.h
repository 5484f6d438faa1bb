/* Quantiles of weighted values. */
#ifndef BASIS_BASE_ORDER_H
#define BASIS_BASE_ORDER_H

#include <stddef.h>

typedef struct weighted_value {
    double value, weight;
} weighted_value;

/* Sorts by value, and then by weight, so that the result does not depend on libc. */
void sort_weighted(weighted_value *values, size_t count);
/* Sorts, and turns the weights into running sums. */
void order_values(weighted_value *values, size_t count);
/* After order_values: the least value with at least this share of the weight at or below it. */
double order_quantile(const weighted_value *values, size_t count, double level);

/* The value that sorting would put at `rank`, in linear time on average. It reorders them. */
double select_smallest(double *values, size_t count, size_t rank);

/* A normal standard deviation, over the median size of the deviations. */
#define DEVIATIONS_PER_MEDIAN 1.4826

#endif
