/* Whether one model's held-out losses are lower than another's by more than chance. */
#ifndef BASIS_VALIDATION_MEAN_TEST_H
#define BASIS_VALIDATION_MEAN_TEST_H

#include <float.h>

#include "validation/folds.h"

/* Starts zeroed. */
typedef struct mean_test {
    double sum, squares;
    size_t count;
} mean_test;

/* Adds one row's weighted gain. */
static inline void mean_test_add(mean_test *test, double gain) {
    test->sum += gain;
    test->squares += gain * gain;
    test->count++;
}

/* The mean gain over its standard error. Gains in one group are taken to be partly alike. */
static inline double mean_test_z(mean_test test, const folds *split) {
    double variance = fmax(test.squares - test.sum * test.sum / (double)test.count, DBL_MIN);
    return test.sum / sqrt(variance * sqrt(mean_group_size(split, test.count)));
}

#endif
