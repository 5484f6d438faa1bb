#include "data/class_weights.h"

#include "base/memory.h"
#include "base/numbers.h"

double *balanced_weights(job *work, const dataset *rows, const double *totals) {
    size_t count = rows->outputs;
    double *weights = totals ? scratch_copy(work, totals, count) : scratch_doubles(work, count, 1);
    if (!weights)
        return NULL;
    for (size_t row = 0; row < rows->rows && !totals; row++)
        weights[dataset_class(rows, row)] += dataset_weight(rows, row);
    double present = 0, mean = 0;
    for (size_t c = 0; c < count; c++)
        present += weights[c] > 0;
    for (size_t c = 0; c < count; c++)
        mean += weights[c] / present;
    for (size_t c = 0; c < count; c++)
        weights[c] = weights[c] > 0 ? mean / weights[c] : 1;
    return weights;
}

double *mapped_weights(job *work, const dataset *rows, const weighted_value *entries,
                       size_t count) {
    double *weights = scratch_doubles(work, rows->outputs, 1);
    if (!weights)
        return NULL;
    for (size_t c = 0; c < rows->outputs; c++)
        weights[c] = 1;
    const weighted_value *stranger = NULL;
    size_t matched = 0;
    for (const weighted_value *entry = entries; entry < entries + count; entry++) {
        size_t c = sorted_position(rows->classes, rows->outputs, entry->value);
        if (c < rows->outputs && rows->classes[c] == entry->value) {
            weights[c] = entry->weight;
            matched++;
        } else {
            stranger = entry;
        }
    }
    /* A fold may lack a class. Beside a class that has no entry, it is more likely a slip. */
    if (stranger && matched < rows->outputs)
        job_reject(work, "%s names %.15g, which is not a label in y",
                   CALLERS_NAME("class_weight", "classWeight"), stranger->value);
    return weights;
}
