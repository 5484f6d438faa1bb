#include "model/score.h"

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
    if (!evaluation_open(work, model, BASIS_PREDICTIONS, &coded, &rows) ||
        !dataset_require_rows(work, &rows))
        return 0;
    batches predictions = batches_new(work, model, BASIS_PREDICTIONS, &rows);
    if (rows.outputs != predictions.values.cols)
        return job_reject(work, "y has %zu columns, but the model predicts %zu", rows.outputs,
                          predictions.values.cols);
    return model->classes ? score_accuracy(work, &rows, true, values_of, &predictions)
                          : score_r_squared(work, &rows, values_of, &predictions);
}
