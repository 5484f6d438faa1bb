/* A monotone network, for smooth interactions with constrained columns, which a kernel cannot have.
 */

#include "base/numbers.h"
#include "data/matrix.h"
#include "learners/learner.h"
#include "learners/network/training.h"
#include "members/map_member.h"
#include "tuning/columns.h"

/* The root mean square of the loss's slopes under the effects. */
static double noise_of(const folded_targets *on, dense effects) {
    double squares = 0, weight = 0;
    for (size_t i = 0; i < on->targets.rows; i++) {
        double residual, curvature;
        loss_gradients(on->loss, 1, 1, dense_row(effects, i), dense_row(on->targets, i), NULL,
                       &residual, &curvature);
        squares += on->weights[i] * residual * residual;
        weight += on->weights[i];
    }
    return sqrt(squares / weight);
}

static base_model fit(job *work, const learner_input *input) {
    const training_set *w = input->set;
    dense points = input->space->points;
    base_model fitted = base_model_new(work, &TANH_MEMBER, w);
    if (!job_ok(work))
        return fitted;
    map_state *part = fitted.members.members->state;
    scratch_mark mark = scratch_top(work);
    basis_matrix x = matrix_of_rows(points.at, points.rows, points.cols, points.step);
    dataset rows = {
        .x = &x, .rows = points.rows, .inputs = points.cols, .row_weights = w->on.weights};
    input_metric metric = {standard_warps(work, &rows, true), {0}}; /* warps keep the order */
    network_problem problem = {&w->on, scores_scratch(work, points.rows, points.cols),
                               input->space->directions, input->offsets,
                               noise_of(&w->on, input->effects)};
    part->map =
        network_map_new(work, points.cols, NETWORK_UNITS * (w->on.split.validated + 1), &metric);
    part->axes = coordinates_copy(work, &input->space->axes);
    part->layer = part->map ? readout_new(work, part->map, 1) : (readout){0};
    if (!job_ok(work))
        return fitted;
    metric_read_rows(work, &metric, &rows, 0, points.rows, problem.inputs.at);
    dense table = part->map->table;
    part->layer.intercepts[0] =
        monotone_network_solve(work, &problem, table, part->layer.slopes.at, fitted.held_out.at);
    for (size_t at = 0; at < table.rows * table.cols; at++)
        table.at[at] = to_float32(table.at[at]); /* as the file holds them */
    map_pack(work, part->map);
    readout_fold(work, &part->layer, part->map);
    scratch_release(work, mark);
    return fitted;
}

static bool applies(const training_set *w) {
    return w->rows.directions != NULL;
}

const learner NETWORK_LEARNER = {"network", .is_monotone = true, .max_outputs = 1, applies, fit};
