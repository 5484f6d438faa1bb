#include "maps/thresholds.h"

thresholds thresholds_new(job *work, size_t grids, size_t depth, size_t outputs) {
    thresholds sum = {grids,
                      depth,
                      outputs,
                      memory_new(work, grids, depth, sizeof(cut)),
                      memory_new(work, grids, outputs << depth, sizeof(int8_t)),
                      memory_doubles(work, grids, 1),
                      memory_doubles(work, outputs, 1)};
    for (size_t r = 0; r < outputs && sum.gains; r++)
        sum.gains[r] = 1;
    return sum;
}

void thresholds_free(thresholds *sum) {
    memory_free(sum->cuts);
    memory_free(sum->values);
    memory_free(sum->steps);
    memory_free(sum->gains);
    *sum = (thresholds){0};
}

void thresholds_add(const thresholds *sum, dense inputs, dense scores) {
    size_t outputs = sum->outputs;
    for (size_t g = 0; g < sum->grids; g++) {
        const cut *cuts = sum->cuts + g * sum->depth;
        const int8_t *values = sum->values + (g * outputs << sum->depth);
        for (size_t i = 0; i < inputs.rows; i++) {
            size_t box = grid_box(cuts, sum->depth, dense_row(inputs, i));
            for (size_t r = 0; r < outputs; r++)
                dense_row(scores, i)[r] +=
                    sum->steps[g] * values[box * outputs + r] * sum->gains[r];
        }
    }
}
