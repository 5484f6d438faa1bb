#include "base/order.h"

#include <stdlib.h>

static int compare(const void *first, const void *second) {
    const weighted_value *a = first, *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

void sort_weighted(weighted_value *values, size_t count) {
    qsort(values, count, sizeof *values, compare);
}

void order_values(weighted_value *values, size_t count) {
    sort_weighted(values, count);
    for (size_t i = 1; i < count; i++)
        values[i].weight += values[i - 1].weight;
}

double order_quantile(const weighted_value *values, size_t count, double level) {
    /* The slack keeps a level that falls exactly between two values from depending on rounding. */
    double wanted = level * values[count - 1].weight * (1 - 1e-10);
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (values[middle].weight < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return values[low].value;
}

double select_smallest(double *values, size_t count, size_t rank) {
    for (;;) {
        double pivot = values[count / 2];
        size_t below = 0, equal = 0;
        /* Without a branch, which would be mispredicted half the time. */
        for (size_t i = 0; i < count; i++) {
            double value = values[i];
            values[i] = values[below];
            values[below] = value;
            below += (size_t)(value < pivot);
            equal += (size_t)(value == pivot);
        }
        if (rank < below) {
            count = below;
        } else if (rank < below + equal) {
            return pivot;
        } else {
            size_t above = 0;
            for (size_t i = below; i < count; i++) {
                values[above] = values[i];
                above += (size_t)(values[i] > pivot);
            }
            rank -= below + equal;
            count = above;
        }
    }
}
