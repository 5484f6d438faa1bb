#include "model/quantiles.h"

#include <float.h>
#include <string.h>

#include "base/parallel.h"
#include "data/probabilities.h"
#include "model/evaluate.h"
#include "validation/conformal.h"

enum { TASK_ROWS = 192 };

/* Levels are given in both forms, so that neither kind of interval loses digits converting them. */
typedef struct request {
    const basis_model *model;
    dataset rows;
    size_t count;
    const double *log_odds, *central; /* ln(p/(1 − p)) and 2p − 1 */
    const double *ends;               /* −1 for level 0, 1 for level 1, and otherwise 0; or NULL */
    double *result;
} request;

/* A single map's errors are symmetric, and the same for every row. */
static void add_symmetric_quantiles(const request *all, size_t r, dense predictions, dense out) {
    const double *sizes = all->model->error_quantiles + r * QUANTILE_COUNT;
    double least = response_link(&all->model->after, r) == LINK_LOG ? 0 : -INFINITY;
    for (size_t q = 0; q < all->count; q++) {
        double central = all->central[q];
        double offset = central != 0 ? copysign(error_size_at(sizes, fabs(central)), central) : 0;
        for (size_t i = 0; i < out.rows; i++)
            dense_row(out, i)[q] = fmax(least, dense_row(predictions, i)[r] + offset);
    }
}

/* The quantile at level 0 or 1, as `side` is −1 or 1: the bound that no other quantile passes. */
static double extreme_quantile(const basis_model *model, size_t r, double mean, double side) {
    if (model->error_quantiles)
        return side < 0 && response_link(&model->after, r) == LINK_LOG ? 0 : side * INFINITY;
    double bound = mean;
    for (size_t k = 0; k < model->after.error_model_count; k++) {
        const error_model *of = &model->after.error_models[k];
        if (of->output == r)
            bound = side < 0 ? fmin(bound, of->low) : fmax(bound, of->high);
    }
    return fabs(bound) == DBL_MAX ? side * INFINITY : bound;
}

static void quantile_task(job *worker, void *context, size_t task) {
    const request *all = context;
    const basis_model *model = all->model;
    size_t first = task * TASK_ROWS, rows = min_size(TASK_ROWS, all->rows.rows - first),
           outputs = model->outputs;
    dense predictions = dense_of(scratch_doubles(worker, rows, outputs), rows, outputs);
    dense out = dense_scratch(worker, rows, all->count);
    nearest_landmarks nearest = {NULL, scratch_doubles(worker, rows, 1)};
    if (job_ok(worker))
        evaluate_rows(worker, model, BASIS_PREDICTIONS, &all->rows, first, rows, predictions.at);
    for (size_t r = 0; r < outputs && job_ok(worker); r++) {
        dense_clear(out);
        if (model->error_quantiles)
            add_symmetric_quantiles(all, r, predictions, out);
        for (size_t k = 0; k < model->after.error_model_count; k++)
            if (model->after.error_models[k].output == r)
                error_model_add_quantiles(worker, &model->after.error_models[k], &model->sum,
                                          response_link(&model->after, r), &all->rows, first,
                                          predictions.at + r, outputs, all->log_odds, &nearest,
                                          out);
        if (!dense_is_finite(out))
            map_reject_overflow(worker);
        for (size_t q = 0; q < all->count; q++)
            for (size_t i = 0; all->ends && all->ends[q] != 0 && i < rows; i++)
                dense_row(out, i)[q] =
                    extreme_quantile(model, r, dense_row(predictions, i)[r], all->ends[q]);
        for (size_t i = 0; i < rows; i++)
            memcpy(all->result + ((first + i) * outputs + r) * all->count, dense_row(out, i),
                   all->count * sizeof(double));
    }
}

static void answer(job *work, request *asked, const basis_matrix *x) {
    const basis_model *model = asked->model;
    if (!model->error_quantiles && !model->after.error_model_count)
        job_reject(work, "this model holds no out-of-sample errors to make intervals from; a "
                         "regressor has them if this version fitted it on at least 10 rows");
    if (job_ok(work) &&
        evaluation_open(work, model, BASIS_PREDICTIONS, &(basis_data){.x = x}, &asked->rows))
        parallel_for(work, divide_up(asked->rows.rows, TASK_ROWS),
                     (double)asked->rows.rows * sum_row_flops(&model->sum), quantile_task, asked);
}

void model_predict_quantiles(job *work, const basis_model *model, const basis_matrix *x,
                             const double *levels, size_t count, double *result) {
    check_probabilities(work, "levels", levels, count, true);
    double *log_odds = scratch_doubles(work, count, 1), *central = scratch_doubles(work, count, 1);
    double *ends = scratch_doubles(work, count, 1);
    for (size_t q = 0; q < count && job_ok(work); q++) {
        ends[q] = (levels[q] == 1) - (levels[q] == 0);
        double level = ends[q] != 0 ? 0.5 : levels[q]; /* whose quantile is then replaced */
        log_odds[q] = log(level / (1 - level));
        central[q] = 2 * level - 1;
    }
    answer(work, &(request){model, {0}, count, log_odds, central, ends, result}, x);
}

void model_predict_interval(job *work, const basis_model *model, const basis_matrix *x,
                            const double *coverages, size_t count, double *result) {
    check_probabilities(work, "coverage", coverages, count, false);
    double *log_odds = scratch_doubles(work, count, 2), *central = scratch_doubles(work, count, 2);
    for (size_t q = 0; q < 2 * count && job_ok(work); q++) {
        double coverage = coverages[q / 2], side = q % 2 ? 1 : -1;
        log_odds[q] = side * log((1 + coverage) / (1 - coverage));
        central[q] = side * coverage;
    }
    answer(work, &(request){model, {0}, 2 * count, log_odds, central, NULL, result}, x);
}
