/* Stacking (Wolpert, 1992; Breiman, 1996) minimises, over weights w ≥ 0 and biases b,
 *
 *     Σ ω·loss/φ + Σ optimism·w + Σ (w − w₀)²/2s² + (Σw − Σw₀)²/2t² + Σ b²/2u²,
 *
 * by Newton's method, where φ is the dispersion, enlarged if the rows come in groups. Each unknown
 * that a model has tuned on the validated rows raises their log likelihood by about one (Akaike),
 * which the second term takes back. Labels are softened by one imagined row (Platt), so that
 * weights stay finite when no row is misclassified.
 */
#include "validation/stacking.h"

#include <math.h>
#include <string.h>

enum { NEWTON_STEPS = 25, HALVINGS = 8, COORDINATE_SWEEPS = 2000 };

/* Keeps a bias from following the few errors of one class. */
static const double BIAS_DEVIATION = 0.3;
/* Each class's bias takes its Newton step as if the others stood still, so full steps overshoot. */
static const double SOFTMAX_DAMPING = 0.7;

typedef struct solver {
    const folded_targets *on;
    stack *models;
    double centres[MAX_STACKED];
    dense scores, targets, residuals, curvatures;
    double dispersion;
} solver;

void stack_scores(const stack *models, dense scores) {
    dense_assign(scores, as_is(models->offsets));
    for (size_t i = 0; i < scores.rows; i++)
        for (size_t r = 0; r < scores.cols; r++) {
            double *score = dense_row(scores, i) + r;
            *score += models->biases ? models->biases[r] : 0;
            for (size_t k = 0; k < models->count; k++)
                *score += models->weights[k] * dense_row(models->scores[k], i)[r];
        }
}

static double excess_weight(const solver *s) {
    double excess = 0;
    for (size_t k = 0; k < s->models->count; k++)
        excess += s->models->weights[k] - s->centres[k];
    return excess;
}

static double objective(const solver *s) {
    const stack *models = s->models;
    stack_scores(models, s->scores);
    double total = total_deviance(s->on, s->scores, s->targets);
    total = total / s->dispersion + pow(excess_weight(s) / models->total_deviation, 2) / 2;
    for (size_t k = 0; k < models->count; k++)
        total += models->optimism[k] * models->weights[k] +
                 pow((models->weights[k] - s->centres[k]) / models->deviation, 2) / 2;
    for (size_t r = 0; r < s->scores.cols && models->biases; r++)
        total += pow(models->biases[r] / BIAS_DEVIATION, 2) / 2;
    return total;
}

static void find_gradients(solver *s) {
    const folded_targets *on = s->on;
    size_t rows = s->scores.rows, outputs = s->scores.cols;
    double squares = 0, weight = 0;
    stack_scores(s->models, s->scores);
    for (size_t i = 0; i < rows; i++) {
        double *residuals = dense_row(s->residuals, i), *curvatures = dense_row(s->curvatures, i);
        loss_gradients(on->loss, 1, outputs, dense_row(s->scores, i), dense_row(s->targets, i),
                       NULL, residuals, curvatures);
        for (size_t r = 0; r < outputs; r++) {
            squares += on->weights[i] * residuals[r] * residuals[r];
            weight += on->weights[i] * curvatures[r];
        }
    }
    double likeness = intraclass_correlation(&on->split, rows, s->residuals.at, s->residuals.step);
    /* The models' disagreements are taken to be half as alike within a group as its errors. */
    s->dispersion = (loss_is_for_labels(on->loss) ? 1 : fmax(squares / weight, 1e-30)) *
                    (1 + (mean_group_size(&on->split, rows) - 1) * likeness / 2);
}

/* The objective's gradient and Hessian in the weights. */
typedef struct quadratic {
    double slopes[MAX_STACKED], hessian[MAX_STACKED][MAX_STACKED];
} quadratic;

static void add_row(const solver *s, size_t i, quadratic *q) {
    const stack *models = s->models;
    const double *residuals = dense_row(s->residuals, i), *targets = dense_row(s->targets, i);
    double weight = s->on->weights[i] / s->dispersion, means[MAX_STACKED] = {0};
    bool coupled = s->on->loss->link == LINK_SOFTMAX;
    for (size_t r = 0; r < s->scores.cols; r++) {
        double curvature = coupled ? targets[r] - residuals[r] : dense_row(s->curvatures, i)[r];
        for (size_t k = 0; k < models->count; k++) {
            double score = dense_row(models->scores[k], i)[r];
            q->slopes[k] -= weight * residuals[r] * score;
            means[k] += curvature * score;
            for (size_t l = 0; l < models->count; l++)
                q->hessian[k][l] += weight * curvature * score * dense_row(models->scores[l], i)[r];
        }
    }
    for (size_t k = 0; k < models->count && coupled; k++)
        for (size_t l = 0; l < models->count; l++)
            q->hessian[k][l] -= weight * means[k] * means[l];
}

static quadratic expand(const solver *s) {
    const stack *models = s->models;
    quadratic q = {{0}, {{0}}};
    double own = pow(models->deviation, -2), shared = pow(models->total_deviation, -2);
    for (size_t i = 0; i < s->scores.rows; i++)
        add_row(s, i, &q);
    for (size_t k = 0; k < models->count; k++) {
        q.slopes[k] += models->optimism[k] + own * (models->weights[k] - s->centres[k]) +
                       shared * excess_weight(s);
        for (size_t l = 0; l < models->count; l++)
            q.hessian[k][l] += shared + (k == l ? own : 0);
    }
    return q;
}

/* Moves weight between two models, or to one alone. Similar models trade weight along a narrow
 * valley, which steps in one weight at a time would take very long to follow. */
static double trade(quadratic *q, size_t count, size_t to, size_t from, double *weights) {
    double paired = to != from;
    double slope = q->slopes[to] - paired * q->slopes[from];
    double curvature =
        q->hessian[to][to] + paired * (q->hessian[from][from] - 2 * q->hessian[to][from]);
    double step = curvature > 0 ? fmax(-slope / curvature, -weights[to]) : 0;
    step = paired > 0 ? fmin(step, weights[from]) : step;
    weights[to] += step;
    weights[from] -= paired * step;
    for (size_t k = 0; k < count; k++)
        q->slopes[k] += step * (q->hessian[k][to] - paired * q->hessian[k][from]);
    return fabs(step);
}

static void step_weights(solver *s) {
    stack *models = s->models;
    size_t count = models->count;
    quadratic q = expand(s);
    double before[MAX_STACKED], start = objective(s), moved = 1;
    memcpy(before, models->weights, sizeof before);
    for (int sweep = 0; sweep < COORDINATE_SWEEPS && moved > 1e-13; sweep++) {
        moved = 0;
        for (size_t k = 0; k < count; k++)
            for (size_t l = 0; l <= k; l++)
                moved += trade(&q, count, k, l, models->weights);
    }
    for (int halving = 0; halving < HALVINGS && !(objective(s) <= start + 1e-9 * fabs(start));
         halving++)
        for (size_t k = 0; k < count; k++)
            models->weights[k] = (models->weights[k] + before[k]) / 2;
}

static double step_biases(const solver *s) {
    double moved = 0, damping = s->on->loss->link == LINK_SOFTMAX ? SOFTMAX_DAMPING : 1;
    for (size_t r = 0; r < s->scores.cols; r++) {
        double curvature = pow(BIAS_DEVIATION, -2), slope = -curvature * s->models->biases[r];
        for (size_t i = 0; i < s->scores.rows; i++) {
            slope += s->on->weights[i] * dense_row(s->residuals, i)[r] / s->dispersion;
            curvature += s->on->weights[i] * dense_row(s->curvatures, i)[r] / s->dispersion;
        }
        double step = fmax(-1, fmin(damping * slope / curvature, 1));
        s->models->biases[r] += step;
        moved = fmax(moved, fabs(step));
    }
    return moved;
}

static void soften_labels(const solver *s) {
    double count = 1;
    for (size_t i = 0; i < s->targets.rows; i++)
        count += s->on->weights[i];
    for (size_t r = 0; r < s->targets.cols; r++) {
        double frequency = base_mean(s->on, r);
        for (size_t i = 0; i < s->targets.rows; i++)
            dense_row(s->targets, i)[r] += (frequency - dense_row(s->targets, i)[r]) / count;
    }
}

/* With the dispersion at its best value, which for a number makes it n/2 times that one's
 * logarithm. */
static double negative_log_likelihood(solver *s) {
    double count = 0;
    find_gradients(s);
    if (loss_is_for_labels(s->on->loss))
        return total_deviance(s->on, s->scores, s->targets);
    for (size_t i = 0; i < s->scores.rows; i++)
        count += s->on->weights[i] * (double)s->scores.cols;
    return count / 2 * log(s->dispersion);
}

double stack_solve(job *work, const folded_targets *on, stack *models) {
    scratch_mark mark = scratch_top(work);
    size_t rows = models->offsets.rows, outputs = models->offsets.cols;
    solver s = {.on = on,
                .models = models,
                .scores = dense_of(scratch_doubles(work, rows, outputs), rows, outputs),
                .targets = dense_of(scratch_doubles(work, rows, outputs), rows, outputs),
                .residuals = dense_of(scratch_doubles(work, rows, outputs), rows, outputs),
                .curvatures = dense_of(scratch_doubles(work, rows, outputs), rows, outputs)};
    if (!job_ok(work))
        return 0;
    memcpy(s.centres, models->weights, sizeof s.centres);
    dense_assign(s.targets, as_is(on->targets));
    if (loss_is_for_labels(on->loss))
        soften_labels(&s);
    double moved = 1;
    for (int step = 0; step < NEWTON_STEPS && moved > 1e-3 && job_poll(work); step++) {
        double before[MAX_STACKED];
        memcpy(before, models->weights, sizeof before);
        find_gradients(&s);
        step_weights(&s);
        moved = 0;
        if (models->biases) {
            find_gradients(&s);
            moved = step_biases(&s);
        }
        for (size_t k = 0; k < models->count; k++)
            moved = fmax(moved, fabs(models->weights[k] - before[k]) / (1 + before[k]));
    }
    double cost = job_ok(work) ? negative_log_likelihood(&s) : 0;
    scratch_release(work, mark);
    return cost;
}
