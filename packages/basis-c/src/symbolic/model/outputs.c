#include "symbolic/model/outputs.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "data/matrix.h"
#include "data/scores.h"

enum { TILES_PER_TASK = 16, TILE_CELLS = 1 << 18 };

typedef struct evaluation {
    const basis_sym_model *model;
    basis_output output;
    const dataset *rows;
    size_t tile_rows, cols;
    double *result;
} evaluation;

static void to_probabilities(const double *margins, size_t classes, double *shares) {
    if (classes == 2) {
        shares[1] = 1 / (1 + exp(-fmax(-MARGIN_LIMIT, fmin(margins[0], MARGIN_LIMIT))));
        shares[0] = 1 - shares[1];
        return;
    }
    double largest = margins[largest_position(margins, classes)], total = 0;
    for (size_t c = 0; c < classes; c++)
        total += shares[c] = exp(fmax(margins[c] - largest, -MARGIN_LIMIT));
    for (size_t c = 0; c < classes; c++)
        shares[c] /= total;
}

/* Trees compare probabilities and families margins, so the formats break ties differently. */
static double to_label(const basis_sym_model *model, const double *margins) {
    size_t classes = model->class_count;
    if (sym_is_family(model))
        return model->classes[classes == 2 ? margins[0] >= 0 : largest_position(margins, classes)];
    double shares[SYM_MAX_CLASSES];
    to_probabilities(margins, classes, shares);
    return model->classes[largest_position(shares, classes)];
}

/* A row that cannot be evaluated starts with NaN. */
static void finish_row(const evaluation *run, const double *margins, double *result) {
    const basis_sym_model *model = run->model;
    if (!all_finite(margins, model->outputs))
        result[0] = NAN;
    else if (run->output == BASIS_PROBABILITIES)
        to_probabilities(margins, model->class_count, result);
    else if (run->output == BASIS_PREDICTIONS && model->class_count)
        result[0] = to_label(model, margins);
    else
        memcpy(result, margins, model->outputs * sizeof *margins);
}

static void evaluate_head(const basis_sym_model *model, size_t head, const family_block *block,
                          double *values) {
    if (!sym_is_family(model)) {
        tree_evaluate(&model->trees[head], block->inputs, block->input_step, block->rows,
                      block->terms, values);
        return;
    }
    family_evaluate(model->heads[head].formulas, block, values);
    for (size_t i = 0; i < block->rows; i++)
        values[i] = to_float32(values[i]);
}

static void evaluate_part(job *worker, void *context, size_t task) {
    const evaluation *run = context;
    const basis_sym_model *model = run->model;
    size_t step = run->tile_rows, first = task * TILES_PER_TASK * step;
    size_t end = first + min_size(TILES_PER_TASK * step, run->rows->rows - first);
    double *row = scratch_doubles(worker, model->inputs, 1),
           *columns = scratch_doubles(worker, model->inputs, step);
    double *workspace = scratch_uninitialised(worker, TREE_MAX_NODES, TREE_TILE, sizeof *workspace);
    double *margins = scratch_doubles(worker, step, model->outputs), values[TREE_TILE];
    for (; first < end && job_poll(worker); first += step) {
        family_block block = {columns,   model->inputs, step, min_size(step, end - first),
                              workspace, TREE_TILE};
        bool readable[TREE_TILE];
        for (size_t i = 0; i < block.rows; i++) {
            dataset_inputs(run->rows, first + i, row);
            for (size_t j = 0; j < model->inputs; j++)
                columns[j * step + i] = row[j] = sym_is_family(model) ? to_float32(row[j]) : row[j];
            readable[i] = all_finite(row, model->inputs);
        }
        for (size_t head = 0; head < model->outputs; head++) {
            evaluate_head(model, head, &block, values);
            for (size_t i = 0; i < block.rows; i++)
                margins[i * model->outputs + head] = readable[i] ? values[i] : NAN;
        }
        for (size_t i = 0; i < block.rows; i++)
            finish_row(run, margins + i * model->outputs, run->result + (first + i) * run->cols);
        job_count_rows(worker, block.rows);
    }
}

static void reject_row(job *work, const basis_sym_model *model, const basis_matrix *x, size_t row) {
    if (!sym_is_family(model))
        job_reject(work, "the formula is undefined, or overflows, at row %zu of X", row);
    for (size_t j = 0; j < x->cols; j++)
        if (!isfinite(to_float32(matrix_at(x, row, j))))
            job_reject(work,
                       "X has %g at row %zu, column %zu; a family formula reads float32, which "
                       "cannot hold it",
                       matrix_at(x, row, j), row, j);
    job_reject(work, "the formula overflows at row %zu of X", row);
}

static void evaluate_rows(job *work, const basis_sym_model *model, basis_output output,
                          const dataset *rows, double *result) {
    size_t cols = output == BASIS_PROBABILITIES                       ? model->class_count
                  : output == BASIS_PREDICTIONS && model->class_count ? 1
                                                                      : model->outputs;
    evaluation run = {model, output,
                      rows,  min_size(TREE_TILE, divide_up(TILE_CELLS, model->inputs)),
                      cols,  result};
    job_stage(work, "evaluating", (double)rows->rows);
    parallel_for(work, divide_up(rows->rows, TILES_PER_TASK * run.tile_rows),
                 (double)rows->rows * (double)(10 * model->inputs + 400 * model->outputs),
                 evaluate_part, &run);
    for (size_t row = 0; row < rows->rows && job_ok(work); row++)
        if (isnan(result[row * cols]))
            reject_row(work, model, rows->x, dataset_source_row(rows, row));
    job_stage(work, NULL, 0);
}

void sym_evaluate(job *work, const basis_sym_model *model, basis_output output,
                  const basis_matrix *x, double *result) {
    dataset rows;
    if ((unsigned)output > BASIS_FEATURES)
        job_reject(work, "a symbolic model has predictions, scores and probabilities only");
    else if (output == BASIS_PROBABILITIES && !model->class_count)
        job_reject(work, "only a classifier has probabilities");
    else if (matrix_check_columns(work, x, model->inputs) &&
             dataset_open(work, &(basis_data){.x = x}, &rows))
        evaluate_rows(work, model, output, &rows, result);
}

bool sym_open_labelled(job *work, const basis_data *data, dataset *rows) {
    if (!data->y)
        return job_reject(work,
                          "a symbolic model requires y to be passed, but the target y is None");
    return dataset_open(work, data, rows) && dataset_require_rows(work, rows) &&
           (data->y->cols == 1 ||
            job_reject(work, "y has %zu columns; a symbolic model takes one", data->y->cols));
}

static const double *prediction_at(job *work, const void *predictions, size_t row) {
    return job_ok(work) ? (const double *)predictions + row : NULL;
}

double sym_score(job *work, const basis_sym_model *model, const basis_data *data) {
    dataset rows;
    if (model->kind == BASIS_TRANSFORMER)
        return job_reject(work, "a transformer has features only, and no score");
    if (!matrix_check_columns(work, data->x, model->inputs) ||
        !sym_open_labelled(work, data, &rows))
        return 0;
    double *predicted = scratch_doubles(work, rows.rows, 1);
    evaluate_rows(work, model, BASIS_PREDICTIONS, &rows, predicted);
    if (!model->class_count)
        return score_r_squared(work, &rows, prediction_at, predicted);
    bool whole_labels = true;
    for (size_t c = 0; c < model->class_count; c++)
        whole_labels &= is_label(model->classes[c]);
    return score_accuracy(work, &rows, whole_labels, prediction_at, predicted);
}
