#include "symbolic/tree_search/outliers.h"

#include "base/memory.h"
#include "base/order.h"

/* In median deviations: 13 standard deviations of a normal target. */
static const double FENCE_DISTANCE = 20;

fence find_fence(job *work, const double *targets, const double *weights, size_t rows,
                 size_t all_rows, double least) {
    size_t count = 0;
    weighted_value *order = scratch_new(work, rows, 1, sizeof *order);
    if (!order)
        return (fence){0};
    for (size_t i = 0; i < rows; i++)
        order[i] = (weighted_value){targets[i], weights[i]};
    order_values(order, rows);
    double centre = order_quantile(order, rows, 0.5);
    /* Most targets may be equal. */
    for (size_t i = 0; i < rows; i++)
        if (targets[i] != centre)
            order[count++] = (weighted_value){fabs(targets[i] - centre), weights[i]};
    if (count == 0)
        return (fence){0};
    order_values(order, count);
    double distance = fmax(FENCE_DISTANCE * order_quantile(order, count, 0.5), least);
    for (size_t i = 0; i < all_rows; i++)
        if (fabs(targets[i] - centre) > distance)
            return (fence){centre, distance};
    return (fence){0};
}
