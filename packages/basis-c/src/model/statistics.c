#include "model/statistics.h"

#include "base/spread.h"
#include "data/labels.h"
#include "data/scores.h"
#include "model/evaluate.h"
#include "model/training.h"

enum { BATCH_VALUES = 1 << 18 };

/* Gives a row's values, evaluating the rows a batch at a time. Ask for them in order. */
typedef struct batches {
    const basis_model *model;
    basis_output output;
    const dataset *rows;
    dense values;
} batches;

static batches batches_new(job *work, const basis_model *model, basis_output output,
                           const dataset *rows) {
    size_t cols = evaluation_cols(model, output);
    size_t count = min_size(rows->rows, divide_up(BATCH_VALUES, cols));
    return (batches){model, output, rows,
                     dense_of(scratch_doubles(work, count, cols), count, cols)};
}

static const double *values_of(job *work, const void *context, size_t row) {
    const batches *from = context;
    size_t place = row % from->values.rows;
    if (place == 0 && job_ok(work))
        evaluate_rows(work, from->model, from->output, from->rows, row,
                      min_size(from->values.rows, from->rows->rows - row), from->values.at);
    return job_ok(work) ? dense_row(from->values, place) : NULL;
}

double model_score(job *work, const basis_model *model, const basis_data *data) {
    dataset rows;
    if (!data->y)
        return reject_missing_targets(work, model->resolved.kind);
    basis_data coded = *data;
    if (model->classes)
        coded.y =
            labels_to_score(work, data->y, &model->schema->labels, model->classes, model->outputs);
    if (!evaluation_open(work, model, BASIS_PREDICTIONS, &coded, &rows))
        return 0;
    batches predictions = batches_new(work, model, BASIS_PREDICTIONS, &rows);
    if (rows.outputs != predictions.values.cols)
        return job_reject(work, "y has %zu columns, but the model predicts %zu", rows.outputs,
                          predictions.values.cols);
    return model->classes ? score_accuracy(work, &rows, true, values_of, &predictions)
                          : score_r_squared(work, &rows, values_of, &predictions);
}

static double log_length(length total) {
    return log(total.scale) + log(total.sum) / 2;
}

void model_feature_importances(job *work, const basis_model *model, const basis_matrix *x,
                               double *result) {
    dataset rows;
    if (!evaluation_open(work, model, BASIS_GRADIENTS, &(basis_data){.x = x}, &rows))
        return;
    size_t inputs = model->schema->columns;
    batches gradients = batches_new(work, model, BASIS_GRADIENTS, &rows);
    double *values = scratch_doubles(work, inputs, 1), largest = -INFINITY, total = 0;
    length *slopes = scratch_new(work, inputs, 1, sizeof *slopes);
    spread *spreads = scratch_new(work, inputs, 1, sizeof *spreads);
    for (size_t row = 0; row < rows.rows; row++) {
        const double *gradient = values_of(work, &gradients, row);
        if (!gradient)
            return;
        dataset_cells(&rows, row, values);
        for (size_t j = 0; j < inputs; j++) {
            if (!isnan(values[j]))
                spread_add(&spreads[j], values[j] / 2, 1);
            for (size_t r = 0; r < model->outputs; r++)
                length_add(&slopes[j], gradient[r * inputs + j]);
        }
    }
    for (size_t j = 0; j < inputs; j++) {
        values[j] = log_length(slopes[j]) + log_length(spreads[j].deviations);
        largest = fmax(largest, values[j]);
    }
    for (size_t j = 0; j < inputs; j++)
        total += result[j] = isfinite(largest) ? exp(values[j] - largest) : 0;
    for (size_t j = 0; j < inputs && total > 0; j++)
        result[j] /= total;
}
