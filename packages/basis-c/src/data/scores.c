#include "data/scores.h"

#include "base/memory.h"
#include "base/variance.h"

double score_accuracy(job *work, const dataset *rows, bool whole_labels, predictor predict,
                      const void *context) {
    double hits = 0, total = 0, target;
    for (size_t row = 0; row < rows->rows; row++) {
        const double *label = predict(work, context, row);
        if (!label)
            return 0;
        double weight = dataset_weight(rows, row);
        dataset_targets(rows, row, &target);
        if (whole_labels && target != floor(target))
            job_reject(work, "y has %.15g at row %zu; class labels must be whole numbers", target,
                       dataset_source_row(rows, row));
        hits += *label == target ? weight : 0;
        total += weight;
    }
    return hits / total;
}

double score_r_squared(job *work, const dataset *rows, predictor predict, const void *context) {
    double *targets = scratch_doubles(work, rows->outputs, 1), score = 0;
    length *errors = scratch_new(work, rows->outputs, 1, sizeof *errors);
    running_variance *variances = scratch_new(work, rows->outputs, 1, sizeof *variances);
    for (size_t row = 0; row < rows->rows; row++) {
        const double *predicted = predict(work, context, row);
        if (!predicted)
            return 0;
        double weight = dataset_weight(rows, row);
        dataset_targets(rows, row, targets);
        /* Halves cannot overflow when subtracted. */
        for (size_t r = 0; r < rows->outputs; r++) {
            length_add(&errors[r], sqrt(weight) * (targets[r] / 2 - predicted[r] / 2));
            variance_add(&variances[r], targets[r] / 2, weight);
        }
    }
    for (size_t r = 0; r < rows->outputs; r++) {
        length base = variances[r].deviations;
        double ratio = errors[r].scale / base.scale;
        score +=
            base.scale > 0 ? 1 - ratio * ratio * errors[r].sum / base.sum : errors[r].scale == 0;
    }
    if (!isfinite(score))
        job_reject(work, "the score overflows float64");
    return score / (double)rows->outputs;
}
