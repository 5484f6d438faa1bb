#include "symbolic/tree_search/outliers.h"

#include "base/memory.h"
#include "base/order.h"

/* In median deviations: 13 standard deviations of a normal target. */
static const double OUTLIER_DISTANCE = 20;

outlier_limit find_outlier_limit(job *work, const double *targets, const double *weights,
                                 size_t rows, size_t all_rows, double least) {
    size_t count = 0;
    weighted_value *order = scratch_new(work, rows, 1, sizeof *order);
    if (!order)
        return (outlier_limit){0};
    for (size_t i = 0; i < rows; i++)
        order[i] = (weighted_value){targets[i], weights[i]};
    order_values(order, rows);
    double centre = order_quantile(order, rows, 0.5);
    /* Most targets may be equal. */
    for (size_t i = 0; i < rows; i++)
        if (targets[i] != centre)
            order[count++] = (weighted_value){fabs(targets[i] - centre), weights[i]};
    if (count == 0)
        return (outlier_limit){0};
    order_values(order, count);
    double distance = fmax(OUTLIER_DISTANCE * order_quantile(order, count, 0.5), least);
    for (size_t i = 0; i < all_rows; i++)
        if (fabs(targets[i] - centre) > distance)
            return (outlier_limit){centre, distance};
    return (outlier_limit){0};
}
