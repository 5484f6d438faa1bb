#include "model/evaluate.h"

#include "base/build.h"
#include "base/parallel.h"
#include "data/table.h"
#include "model/decisions.h"

/* Multiples of 24 suit every register tile. A task's results stay in the second-level cache. */
enum { TASK_ROWS = 192, TASK_VALUES = 1 << 16 };
/* These are enough to keep threads busy with longer tasks, in which each patch gets more rows. */
enum { MANY_ROWS = 64 * TASK_ROWS };

/* A task of rows that cost less than this is made longer, so that starting it costs little. */
static const double CHEAP_ROW_FLOPS = 2e4;

static bool require_readout(job *work, const basis_model *model) {
    if (model->resolved.kind == BASIS_TRANSFORMER)
        return job_reject(work, "a transformer has features only, and no readout");
    return model_is_solved(model) || job_reject(work, "the stream has not been solved");
}

bool evaluation_open(job *work, const basis_model *model, basis_output output,
                     const basis_data *data, dataset *rows) {
    if (output == BASIS_PROBABILITIES && !model->classes)
        return job_reject(work, "only a classifier has probabilities");
    /* So that the count of one row's derivatives cannot wrap. */
    if (output == BASIS_GRADIENTS && !memory_require(work, sizeof(double) * (double)model->outputs *
                                                               (double)model->schema->inputs))
        return false;
    return ((output == BASIS_FEATURES && !model->adapting.awaits_fit) ||
            require_readout(work, model)) &&
           table_open(work, model->schema, data, rows);
}

size_t evaluation_cols(const basis_model *model, basis_output output) {
    switch (output) {
    case BASIS_FEATURES:
        return sum_width(&model->sum);
    case BASIS_GRADIENTS:
        return model->outputs * model->schema->columns;
    default:
        return output == BASIS_PREDICTIONS && model->classes ? 1 : model->outputs;
    }
}

typedef struct evaluation {
    const basis_model *model;
    basis_output output;
    const dataset *rows;
    size_t first, task_rows;
    dense result;
} evaluation;

static void finish_row(const basis_model *model, basis_output output, const double *scores,
                       double *out) {
    const link_kind *links = model->after.links;
    size_t outputs = model->outputs, columns = model->schema->columns;
    double others;
    if (output == BASIS_PROBABILITIES)
        softmax(out, outputs, &others);
    if (output == BASIS_PREDICTIONS && model->classes)
        *out = model->classes[predicted_class(model, scores)];
    for (size_t r = 0; r < outputs && links && output != BASIS_SCORES; r++) {
        double mean = link_mean(links[r], scores[r]);
        double kept = model->after.limits ? limited(model->after.limits[r], mean) : mean;
        if (output == BASIS_PREDICTIONS)
            out[r] = kept;
        for (size_t j = 0; j < columns && output == BASIS_GRADIENTS; j++)
            out[r * columns + j] *= kept == mean ? link_derivative(links[r], scores[r]) : 0;
    }
}

static void evaluate_task(job *worker, void *context, size_t task) {
    const evaluation *all = context;
    const basis_model *model = all->model;
    size_t begin = task * all->task_rows, first = all->first + begin, outputs = model->outputs;
    size_t count = min_size(all->task_rows, all->result.rows - begin);
    dense out = dense_block(all->result, begin, 0, count, all->result.cols);
    bool gradients = !SCORING_ONLY && all->output == BASIS_GRADIENTS;
    dense scores = gradients || out.cols != outputs ? dense_scratch(worker, count, outputs) : out;
    if (gradients)
        sum_derivatives(worker, &model->sum, all->rows, first, outputs,
                        dense_of(out.at, count * outputs, model->schema->columns));
    if (job_ok(worker) && (!gradients || model->after.links))
        sum_scores(worker, &model->sum, all->rows, first, scores);
    bool finite = job_ok(worker) && dense_is_finite(scores);
    bool plain = !model->classes && !model->after.links;
    for (size_t i = 0; i < count && finite && !plain; i++)
        finish_row(model, all->output, dense_row(scores, i), dense_row(out, i));
    if (!finite || ((gradients || model->after.links) && !dense_is_finite(out)))
        map_reject_overflow(worker);
}

void evaluate_rows(job *work, const basis_model *model, basis_output output, const dataset *rows,
                   size_t first, size_t count, double *result) {
    dense out = dense_of(result, count, evaluation_cols(model, output));
    if (!SCORING_ONLY && output == BASIS_FEATURES) {
        sum_features(work, &model->sum, rows, first, out);
        if (job_ok(work) && model_is_ensemble(model) && !dense_is_finite(out))
            map_reject_overflow(work);
        return;
    }
    double row_flops =
        sum_row_flops(&model->sum) * (output == BASIS_GRADIENTS ? (double)model->outputs : 1);
    size_t task_rows = TASK_ROWS * (row_flops < CHEAP_ROW_FLOPS || count >= MANY_ROWS ? 4 : 1);
    task_rows = min_size(task_rows, divide_up(TASK_VALUES, max_size(out.cols, model->outputs)));
    parallel_for(work, divide_up(count, task_rows), (double)count * row_flops, evaluate_task,
                 &(evaluation){model, output, rows, first, task_rows, out});
}

void model_evaluate(job *work, const basis_model *model, basis_output output, const basis_matrix *x,
                    double *result) {
    dataset rows;
    if (SCORING_ONLY && (output == BASIS_FEATURES || output == BASIS_GRADIENTS))
        job_reject(work, "this build has no features or derivatives");
    else if (evaluation_open(work, model, output, &(basis_data){.x = x}, &rows))
        evaluate_rows(work, model, output, &rows, 0, rows.rows, result);
}

void model_coefficients(job *work, const basis_model *model, double *result) {
    if (!require_readout(work, model))
        return;
    dense out = dense_of(result, sum_width(&model->sum) + 1, model->outputs);
    sum_coefficients(work, &model->sum, out);
    if (job_ok(work) && !dense_is_finite(out))
        job_reject(work, "this model's coefficients overflow float64");
}
