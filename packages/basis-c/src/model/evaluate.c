#include "model/evaluate.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "data/table.h"
#include "maps/gradient.h"
#include "maps/whitening.h"
#include "model/intervals.h"

enum { TILES_PER_TASK = 8, WHITENED_TILE_ROWS = 240 };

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
    if (output == BASIS_GRADIENTS &&
        !memory_require(work, sizeof(double) * (double)model->outputs * (double)model->map->inputs))
        return false;
    return (output == BASIS_FEATURES || require_readout(work, model)) &&
           table_open(work, model->schema, data, rows) &&
           (output == BASIS_FEATURES || dataset_require_rows(work, rows));
}

size_t evaluation_cols(const basis_model *model, basis_output output) {
    switch (output) {
    case BASIS_FEATURES:
        return model->map->width;
    case BASIS_GRADIENTS:
        return model->outputs * model->map->inputs;
    default:
        return output == BASIS_PREDICTIONS && model->classes ? 1 : model->outputs;
    }
}

typedef struct evaluation {
    const basis_model *model;
    basis_output output;
    const dataset *rows;
    size_t first, tile_rows, task_rows;
    dense whitening, result;
} evaluation;

static void write_features(job *work, const evaluation *all, dense raw, dense out) {
    if (!all->whitening.at) {
        dense_assign(out, as_is(raw));
        return;
    }
    dense_clear(out);
    dense_multiply(work, out, 1, as_is(raw), as_is(all->whitening), raw.cols);
}

static void write_scores(job *work, const evaluation *all, dense raw, double *spare, dense out) {
    const basis_model *model = all->model;
    if (!readout_scores(work, &model->layer, raw, spare ? spare : out.at))
        return;
    double others;
    for (size_t i = 0; i < out.rows; i++) {
        if (spare)
            out.at[i] =
                model->classes[largest_position(spare + i * model->outputs, model->outputs)];
        else if (all->output == BASIS_PROBABILITIES)
            softmax(dense_row(out, i), out.cols, &others);
    }
}

static void evaluate_task(job *worker, void *context, size_t task) {
    const evaluation *all = context;
    const basis_model *model = all->model;
    size_t begin = task * all->task_rows;
    size_t end = begin + min_size(all->task_rows, all->result.rows - begin);
    size_t tile_rows = min_size(all->tile_rows, end - begin);
    bool gradients = all->output == BASIS_GRADIENTS;
    feature_tile tile = gradients ? (feature_tile){0} : tile_new(worker, model->map, tile_rows);
    double *spare = all->output == BASIS_PREDICTIONS && model->classes
                        ? scratch_doubles(worker, tile_rows, model->outputs)
                        : NULL;
    for (size_t row = begin; row < end && job_ok(worker); row += tile_rows) {
        size_t count = min_size(tile_rows, end - row);
        dense out = dense_block(all->result, row, 0, count, all->result.cols);
        if (gradients)
            map_gradients(worker, model->map, model->layer.raw_slopes, all->rows, all->first + row,
                          count, out.at);
        else if (!tile_fill(worker, model->map, all->rows, all->first + row, count, &tile))
            return;
        else if (all->output == BASIS_FEATURES)
            write_features(worker, all, tile.raw, out);
        else
            write_scores(worker, all, tile.raw, spare, out);
        if ((gradients || all->whitening.at) && job_ok(worker) && !dense_is_finite(out))
            map_reject_overflow(worker);
    }
}

void evaluate_rows(job *work, const basis_model *model, basis_output output, const dataset *rows,
                   size_t first, size_t count, double *result) {
    const feature_map *map = model->map;
    scratch_mark mark = scratch_top(work);
    evaluation all = {.model = model,
                      .output = output,
                      .rows = rows,
                      .first = first,
                      .tile_rows = map_tile_rows(map),
                      .task_rows = TILES_PER_TASK * map_tile_rows(map),
                      .result = dense_of(result, count, evaluation_cols(model, output))};
    double row_flops = map_row_flops(map) + 2 * (double)map->width * (double)all.result.cols;
    if (output == BASIS_FEATURES && map->method == METHOD_NYSTROM && count > 0) {
        all.whitening = whitening_of(work, map);
        all.tile_rows = all.task_rows = WHITENED_TILE_ROWS;
    } else if (output == BASIS_FEATURES) {
        row_flops = map_row_flops(map);
    }
    parallel_for(work, divide_up(count, all.task_rows), (double)count * row_flops, evaluate_task,
                 &all);
    scratch_release(work, mark);
}

void model_evaluate(job *work, const basis_model *model, basis_output output, const basis_matrix *x,
                    double *result) {
    dataset rows;
    if (evaluation_open(work, model, output, &(basis_data){.x = x}, &rows))
        evaluate_rows(work, model, output, &rows, 0, rows.rows, result);
}

void model_predict_interval(job *work, const basis_model *model, const basis_matrix *x,
                            double coverage, double *lower, double *upper) {
    if (!(coverage > 0 && coverage < 1))
        job_reject(work, "coverage must be above 0 and below 1; got %g", coverage);
    else if (!model->error_quantiles)
        job_reject(work, "this model holds no out-of-sample errors to make intervals from; a "
                         "regressor has them if this version fitted it on at least 10 rows");
    else
        model_evaluate(work, model, BASIS_SCORES, x, lower);
    for (size_t r = 0; r < model->outputs && job_ok(work); r++) {
        double half = interval_half_width(model->error_quantiles + r * QUANTILE_COUNT, coverage);
        for (size_t at = r; at < x->rows * model->outputs; at += model->outputs) {
            upper[at] = lower[at] + half;
            lower[at] -= half;
        }
    }
}

void model_coefficients(job *work, const basis_model *model, double *result) {
    if (!require_readout(work, model))
        return;
    const feature_map *map = model->map;
    dense slopes = dense_scratch_copy(work, model->layer.slopes);
    if (map->method == METHOD_NYSTROM && !map->whitening.at)
        whitening_unfold(work, map, slopes);
    if (!job_ok(work))
        return;
    dense_assign(dense_of(result, map->width, model->outputs), transposed(slopes));
    for (size_t r = 0; r < model->outputs; r++)
        result[map->width * model->outputs + r] = model->layer.intercepts[r];
}
