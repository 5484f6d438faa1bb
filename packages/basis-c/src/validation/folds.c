#include "validation/folds.h"

#include <math.h>

static size_t group_end(const folds *split, size_t rows, size_t first) {
    size_t end = first + 1;
    while (end < rows && split->groups[end] == split->groups[first])
        end++;
    return end;
}

double intraclass_correlation(const folds *split, size_t rows, const double *values, size_t step) {
    double products = 0, bound = 0;
    for (size_t first = 0, end; split->groups && first < rows; first = end) {
        end = group_end(split, rows, first);
        double sum = 0, squares = 0;
        for (size_t i = first; i < end; i++) {
            sum += values[i * step];
            squares += values[i * step] * values[i * step];
        }
        products += sum * sum - squares;
        bound += (double)(end - first - 1) * squares;
    }
    return products > 0 ? fmin(products / bound, 1) : 0;
}

double mean_group_size(const folds *split, size_t rows) {
    double squares = 0;
    for (size_t first = 0, end; split->groups && first < rows; first = end) {
        end = group_end(split, rows, first);
        squares += (double)(end - first) * (double)(end - first);
    }
    return fmax(1, squares / (double)rows);
}
