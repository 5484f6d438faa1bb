/* Iteratively reweighted ridge minimises Σ ω·deviance(y, η) + α‖c‖² over the scores η. Each step is
 * a ridge fit of the targets η + residual/curvature, with the weights ω·curvature. Memory is four
 * numbers a row.
 */
#include "solvers/reweighted_ridge.h"

#include "base/order.h"
#include "data/matrix.h"
#include "solvers/fitted_loss.h"
#include "solvers/ridge.h"

enum { MAX_STEPS = 50 };

/* The root mean square change in η at which the steps end. */
static const double SETTLED = 1e-6;
/* Under a log link a far step could overflow, or overshoot for ever, so none moves η further. */
static const double MAX_MOVE = 1;

static double target_of(const dataset *rows, size_t row, size_t output) {
    return matrix_at(rows->y, dataset_source_row(rows, row), output);
}

static double mean_of(const dataset *rows, size_t output) {
    double mean = 0, total = 0;
    for (size_t i = 0; i < rows->rows; i++) {
        total += dataset_weight(rows, i);
        mean += dataset_weight(rows, i) / total * (target_of(rows, i, output) - mean);
    }
    return mean;
}

/* Targets go by the caller's row, as y does. */
static double *begin_step(job *work, const dataset *rows, size_t outputs, newton_step *step) {
    double *weights = scratch_doubles(work, rows->rows, 1);
    step->targets = matrix_of_rows(scratch_doubles(work, rows->x->rows, outputs), rows->x->rows,
                                   outputs, outputs);
    step->rows = *rows;
    step->rows.y = &step->targets;
    step->rows.weights = NULL;
    step->rows.outputs = outputs;
    step->rows.row_weights = weights;
    return weights;
}

static double *step_targets(const newton_step *step, size_t row) {
    return (double *)step->targets.data + dataset_source_row(&step->rows, row) * step->targets.cols;
}

/* The target and the curvature of a row's Newton step from a score. */
static weighted_value newton_target(const loss_kind *loss, double y, double score) {
    double residual = link_mean(loss->link, score), curvature;
    loss->gradients(loss, 1, &y, &residual, &curvature);
    return (weighted_value){score + residual / curvature, curvature};
}

void reweighted_start(job *work, const dataset *rows, const loss_kind *loss, newton_step *step) {
    double *weights = begin_step(work, rows, rows->outputs, step);
    for (size_t r = 0; r < rows->outputs && job_poll(work); r++) {
        double overall = mean_of(rows, r);
        double curvature = newton_target(loss, overall, link_score(loss->link, overall)).weight;
        for (size_t i = 0; i < rows->rows; i++) {
            double y = target_of(rows, i, r);
            step_targets(step, i)[r] =
                newton_target(loss, y, link_score(loss->link, y / 2 + overall / 2)).value;
            weights[i] += dataset_weight(rows, i) * curvature / (double)rows->outputs;
        }
    }
}

dataset reweighted_view(job *work, const newton_step *step, const dataset *some) {
    double *by_source = scratch_doubles(work, step->targets.rows, 1);
    double *weights = scratch_doubles(work, some->rows, 1);
    for (size_t i = 0; i < step->rows.rows && job_ok(work); i++)
        by_source[dataset_source_row(&step->rows, i)] = dataset_weight(&step->rows, i);
    for (size_t i = 0; i < some->rows && job_ok(work); i++)
        weights[i] = by_source[dataset_source_row(some, i)];
    dataset view = step->rows;
    view.rows = some->rows;
    view.index = some->index;
    view.row_weights = weights;
    return view;
}

/* Moves the scores towards the fitted ones. Returns how far they were. */
static double approach(const dataset *rows, double limit, const double *fitted, double *scores) {
    double squares = 0, total = 0;
    for (size_t i = 0; i < rows->rows; i++) {
        double move = fitted[i] - scores[i];
        scores[i] += fmax(-limit, fmin(move, limit));
        squares += dataset_weight(rows, i) * move * move;
        total += dataset_weight(rows, i);
    }
    return sqrt(squares / total);
}

ridge_system reweighted_fit(job *work, const feature_map *map, const dataset *rows, size_t output,
                            const settings *set, newton_step *step, summary *sums, readout *layer) {
    loss_kind fitted_loss = loss_for_rows(set, rows);
    const loss_kind *loss = &fitted_loss;
    double *weights = begin_step(work, rows, 1, step), overall = mean_of(rows, output);
    double *scores = scratch_doubles(work, rows->rows, 1),
           *fitted = scratch_doubles(work, rows->rows, 1);
    for (size_t i = 0; i < rows->rows && job_ok(work); i++)
        scores[i] = link_score(loss->link, target_of(rows, i, output) / 2 + overall / 2);
    readout own = readout_new(work, map, 1);
    ridge_system system = {0};
    scratch_mark mark = scratch_top(work);
    for (int taken = 0; taken < MAX_STEPS && job_ok(work); taken++) {
        scratch_release(work, mark);
        summary_free(sums);
        for (size_t i = 0; i < rows->rows; i++) {
            weighted_value next = newton_target(loss, target_of(rows, i, output), scores[i]);
            *step_targets(step, i) = next.value;
            weights[i] = dataset_weight(rows, i) * next.weight;
        }
        system = ridge_fit(work, map, &step->rows, set->values[PARAM_ALPHA],
                           setting_is(set, PARAM_PRECISION, PRECISION_FLOAT32), sums, &own);
        readout_score_rows(work, &own, map, rows, 0, dense_of(fitted, rows->rows, 1));
        if (job_ok(work) && approach(&step->rows, loss->link == LINK_LOG ? MAX_MOVE : INFINITY,
                                     fitted, scores) < SETTLED)
            break;
    }
    if (job_ok(work)) {
        dense_assign(dense_block(layer->slopes, output, 0, 1, map->width), as_is(own.slopes));
        layer->intercepts[output] = own.intercepts[0];
    }
    readout_free(&own);
    return system;
}
