/* T and κ are the weights of a stack of two models, s and ln f, and b is its biases. */
#include "validation/calibration.h"

#include "validation/stacking.h"

/* The slope of the logit at a probability of a half, and a prior too wide to matter. */
static const double FIRST_TEMPERATURE = 4, FREE_DEVIATION = 100;
/* For a class of which a stream has seen no row. */
static const double LEAST_FREQUENCY = 1e-12;

static stack stack_of(dense offsets, dense held_out) {
    return (stack){.count = 1,
                   .offsets = dense_block(offsets, 0, 0, held_out.rows, held_out.cols),
                   .scores = {held_out},
                   .deviation = FREE_DEVIATION,
                   .total_deviation = FREE_DEVIATION,
                   .weights = {FIRST_TEMPERATURE}};
}

double calibration_temperature(job *work, const folded_targets *on, dense offsets, dense held_out) {
    stack alone =
        stack_of(offsets, dense_block(held_out, 0, 0, validated_rows(&on->split), held_out.cols));
    if (on->split.count)
        stack_solve(work, on, &alone);
    return alone.weights[0];
}

double *calibration_new(job *work, const validation *checked) {
    size_t rows = checked->errors.rows, classes = checked->errors.cols, present = 0;
    scratch_mark mark = scratch_top(work);
    double *calibration = memory_doubles(work, CALIBRATION_BIASES + classes, 1), total = 0;
    double *weights = scratch_doubles(work, rows, 1),
           *frequencies = scratch_doubles(work, classes, 3);
    dense targets = scores_scratch(work, rows, classes),
          scores = scores_scratch(work, rows, classes);
    if (!job_ok(work))
        return calibration;
    double *logs = frequencies + classes, *zeros = logs + classes;
    for (size_t i = 0; i < rows; i++)
        total += checked->shares[i];
    for (size_t i = 0; i < rows; i++) {
        weights[i] = checked->shares[i] / total * (double)rows;
        frequencies[dataset_class(&checked->rows, i)] += checked->shares[i] / total;
        dataset_targets(&checked->rows, i, dense_row(targets, i));
    }
    for (size_t c = 0; c < classes; c++) {
        present += frequencies[c] > 0;
        logs[c] = log(fmax(frequencies[c], 0.1 / (double)rows));
        /* One wild score must not decide the temperature. */
        for (size_t i = 0; i < rows; i++)
            dense_row(scores, i)[c] =
                fmax(-1, fmin(2, dense_row(checked->errors, i)[c] + dense_row(targets, i)[c])) -
                frequencies[c];
    }
    stack models = stack_of((dense){zeros, rows, classes, 0}, scores);
    models.scores[models.count] = (dense){logs, rows, classes, 0};
    models.weights[models.count++] = 1;
    models.biases = calibration + CALIBRATION_BIASES;
    if (present > 1)
        stack_solve(work, &(folded_targets){.loss = &SOFTMAX_LOSS, targets, weights, logs},
                    &models);
    calibration[CALIBRATION_TEMPERATURE] = models.weights[0];
    calibration[CALIBRATION_PRIOR_WEIGHT] = models.weights[1];
    /* These rows say nothing about a class that they lack. */
    for (size_t c = 0; c < classes; c++)
        models.biases[c] *= frequencies[c] > 0;
    scratch_release(work, mark);
    return calibration;
}

void calibration_apply(job *work, const double *calibration, const feature_map *map,
                       const summary *sums, readout *layer) {
    if (!calibration || !job_ok(work))
        return;
    double temperature = calibration[CALIBRATION_TEMPERATURE];
    for (size_t c = 0; c < layer->slopes.rows; c++) {
        double frequency =
            fmax(sums->origin[map->width + c] + sums->mean[map->width + c], LEAST_FREQUENCY);
        for (size_t j = 0; j < layer->slopes.cols; j++)
            dense_row(layer->slopes, c)[j] *= temperature;
        layer->intercepts[c] = temperature * (layer->intercepts[c] - frequency) +
                               calibration[CALIBRATION_PRIOR_WEIGHT] * log(frequency) +
                               calibration[CALIBRATION_BIASES + c];
    }
    readout_fold(work, layer, map);
    readout_check_finite(work, layer);
}
