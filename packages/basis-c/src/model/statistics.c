#include "model/statistics.h"

#include "model/evaluate.h"
#include "model/training.h"

enum { BATCH_VALUES = 1 << 18 };

/* The root of a sum of squares, held as scale·√sum so that no square overflows or vanishes. */
typedef struct length {
    double scale, sum;
} length;

static void length_add(length *total, double value) {
    double size = fabs(value);
    if (size > total->scale) {
        total->sum = 1 + total->sum * (total->scale / size) * (total->scale / size);
        total->scale = size;
    } else if (size > 0) {
        total->sum += (size / total->scale) * (size / total->scale);
    }
}

/* Welford's running spread, measured from the first value so that an offset costs no digits. */
typedef struct spread {
    double weight, origin, mean;
    length deviations;
} spread;

static void spread_add(spread *total, double value, double weight) {
    if (total->weight == 0)
        total->origin = value;
    double gap = value - total->origin - total->mean, share = weight / (total->weight + weight);
    length_add(&total->deviations, gap * sqrt(total->weight * share));
    total->mean += share * gap;
    total->weight += weight;
}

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

static const double *values_of(job *work, const batches *from, size_t row) {
    size_t place = row % from->values.rows;
    if (place == 0 && job_ok(work))
        evaluate_rows(work, from->model, from->output, from->rows, row,
                      min_size(from->values.rows, from->rows->rows - row), from->values.at);
    return job_ok(work) ? dense_row(from->values, place) : NULL;
}

static double accuracy(job *work, const batches *labels) {
    double hits = 0, total = 0, target;
    for (size_t row = 0; row < labels->rows->rows; row++) {
        const double *label = values_of(work, labels, row);
        if (!label)
            return 0;
        double weight = dataset_weight(labels->rows, row);
        dataset_targets(labels->rows, row, &target);
        if (target != floor(target))
            job_reject(work, "y has %.15g at row %zu; class labels must be whole numbers", target,
                       dataset_source_row(labels->rows, row));
        hits += *label == target ? weight : 0;
        total += weight;
    }
    return hits / total;
}

static double r_squared(job *work, const batches *predictions) {
    const dataset *rows = predictions->rows;
    double *targets = scratch_doubles(work, rows->outputs, 1), score = 0;
    length *errors = scratch_new(work, rows->outputs, 1, sizeof *errors);
    spread *spreads = scratch_new(work, rows->outputs, 1, sizeof *spreads);
    for (size_t row = 0; row < rows->rows; row++) {
        const double *predicted = values_of(work, predictions, row);
        if (!predicted)
            return 0;
        double weight = dataset_weight(rows, row);
        dataset_targets(rows, row, targets);
        /* Halves cannot overflow when subtracted. */
        for (size_t r = 0; r < rows->outputs; r++) {
            length_add(&errors[r], sqrt(weight) * (targets[r] / 2 - predicted[r] / 2));
            spread_add(&spreads[r], targets[r] / 2, weight);
        }
    }
    for (size_t r = 0; r < rows->outputs; r++) {
        length base = spreads[r].deviations;
        double ratio = errors[r].scale / base.scale;
        score +=
            base.scale > 0 ? 1 - ratio * ratio * errors[r].sum / base.sum : errors[r].scale == 0;
    }
    if (!isfinite(score))
        job_reject(work, "the score overflows float64");
    return score / (double)rows->outputs;
}

double model_score(job *work, const basis_model *model, const basis_data *data) {
    dataset rows;
    if (!data->y)
        return reject_missing_targets(work, model->resolved.kind);
    if (!evaluation_open(work, model, BASIS_PREDICTIONS, data, &rows))
        return 0;
    batches predictions = batches_new(work, model, BASIS_PREDICTIONS, &rows);
    if (rows.outputs != predictions.values.cols)
        return job_reject(work, "y has %zu columns, but the model predicts %zu", rows.outputs,
                          predictions.values.cols);
    return model->classes ? accuracy(work, &predictions) : r_squared(work, &predictions);
}

static double log_length(length total) {
    return log(total.scale) + log(total.sum) / 2;
}

void model_feature_importances(job *work, const basis_model *model, const basis_matrix *x,
                               double *result) {
    dataset rows;
    if (!evaluation_open(work, model, BASIS_GRADIENTS, &(basis_data){.x = x}, &rows))
        return;
    size_t inputs = rows.inputs;
    batches gradients = batches_new(work, model, BASIS_GRADIENTS, &rows);
    double *values = scratch_doubles(work, inputs, 1), largest = -INFINITY, total = 0;
    length *slopes = scratch_new(work, inputs, 1, sizeof *slopes);
    spread *spreads = scratch_new(work, inputs, 1, sizeof *spreads);
    for (size_t row = 0; row < rows.rows; row++) {
        const double *gradient = values_of(work, &gradients, row);
        if (!gradient)
            return;
        dataset_inputs(&rows, row, values);
        for (size_t j = 0; j < inputs; j++) {
            spread_add(&spreads[j], values[j] / 2, 1);
            for (size_t r = 0; r < model->outputs; r++)
                length_add(&slopes[j], gradient[r * inputs + j]);
        }
    }
    for (size_t j = 0; j < inputs; j++) {
        result[j] = log_length(slopes[j]) + log_length(spreads[j].deviations);
        largest = fmax(largest, result[j]);
    }
    for (size_t j = 0; j < inputs; j++)
        total += result[j] = isfinite(largest) ? exp(result[j] - largest) : 0;
    for (size_t j = 0; j < inputs && total > 0; j++)
        result[j] /= total;
}
