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
