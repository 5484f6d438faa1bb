/* Minimises the log loss of softmax(T·(s − f) + κ·ln f + b) on out-of-sample scores s, where f
 * holds the class frequencies. At T = 0, κ = 1 and b = 0 the probabilities are f, which is right
 * for a model that has learnt nothing. The targets are softened by one imagined row with the
 * classes f (after Platt), so that T stays finite when no row is misclassified, and a prior keeps
 * each b from following the few errors of one class.
 */
#include "tuning/calibration.h"

#include <string.h>

#include "linalg/descent.h"

enum { MAX_EVALUATIONS = 80 };

static const double BIAS_SPREAD = 0.3;

/* The unknowns: ln T, κ, then each b. */
enum { LOG_TEMPERATURE, PRIOR_WEIGHT, BIASES };

typedef struct problem {
    const validation *checked;
    dense scores;
    double *frequencies, *shares, *logits, *biases;
} problem;

static double find_biases(const problem *p, const double *unknowns) {
    for (size_t c = 0; c < p->scores.cols; c++)
        p->biases[c] = unknowns[PRIOR_WEIGHT] * log(p->frequencies[c]) + unknowns[BIASES + c];
    return exp(unknowns[LOG_TEMPERATURE]);
}

static double log_loss(job *work, void *context, const double *unknowns, double *gradient) {
    (void)work;
    const problem *p = context;
    size_t classes = p->scores.cols;
    double rows = (double)p->scores.rows, soft = 1 / (rows + 1), loss = 0, others;
    double temperature = find_biases(p, unknowns);
    memset(gradient, 0, (BIASES + classes) * sizeof *gradient);
    for (size_t i = 0; i < p->scores.rows; i++) {
        const double *scores = dense_row(p->scores, i);
        size_t own = dataset_class(&p->checked->rows, i);
        double expected = 0;
        for (size_t c = 0; c < classes; c++) {
            p->logits[c] = temperature * scores[c] + p->biases[c];
            expected += p->logits[c] * (soft * p->frequencies[c] + (c == own) * (1 - soft));
        }
        double largest = p->logits[largest_position(p->logits, classes)];
        softmax(p->logits, classes, &others);
        loss += p->shares[i] * (largest + log1p(others) - expected);
        for (size_t c = 0; c < classes; c++) {
            double error = p->logits[c] - soft * p->frequencies[c] - (c == own) * (1 - soft);
            gradient[LOG_TEMPERATURE] += p->shares[i] * error * temperature * scores[c];
            gradient[BIASES + c] += p->shares[i] * error;
        }
    }
    for (size_t c = 0; c < classes; c++) {
        double bias = unknowns[BIASES + c], precision = 1 / (BIAS_SPREAD * BIAS_SPREAD * rows);
        gradient[PRIOR_WEIGHT] += gradient[BIASES + c] * log(p->frequencies[c]);
        gradient[BIASES + c] += precision * bias;
        loss += precision * bias * bias / 2;
    }
    return loss;
}

static problem problem_new(job *work, const validation *checked) {
    size_t rows = checked->errors.rows, classes = checked->errors.cols;
    problem p = {checked,
                 dense_scratch_copy(work, checked->errors),
                 scratch_doubles(work, classes, 1),
                 scratch_copy(work, checked->shares, rows),
                 scratch_doubles(work, classes, 1),
                 scratch_doubles(work, classes, 1)};
    if (!job_ok(work))
        return p;
    double total = 0, least = INFINITY;
    for (size_t i = 0; i < rows; i++)
        total += p.shares[i];
    for (size_t i = 0; i < rows; i++) {
        size_t own = dataset_class(&checked->rows, i);
        p.frequencies[own] += p.shares[i] /= total;
        least = fmin(least, p.shares[i]);
        /* Scores are centred below, and a wild one must not decide the temperature. */
        for (size_t c = 0; c < classes; c++)
            dense_row(p.scores, i)[c] = fmax(-1, fmin(2, dense_row(p.scores, i)[c] + (c == own)));
    }
    for (size_t c = 0; c < classes; c++) {
        p.frequencies[c] = fmax(p.frequencies[c], least / 2);
        for (size_t i = 0; i < rows; i++)
            dense_row(p.scores, i)[c] -= p.frequencies[c];
    }
    return p;
}

double *calibration_new(job *work, const validation *checked) {
    size_t classes = checked->errors.cols;
    scratch_mark mark = scratch_top(work);
    problem p = problem_new(work, checked);
    double *unknowns = scratch_doubles(work, BIASES + classes, 1);
    double *calibration = memory_doubles(work, classes + 1, 1);
    if (calibration) {
        unknowns[LOG_TEMPERATURE] = log(4);
        unknowns[PRIOR_WEIGHT] = 1;
        descend(work,
                &(descent){.objective = log_loss,
                           .context = &p,
                           .size = BIASES + classes,
                           .evaluations = p.scores.rows < MIN_ROWS_TO_JUDGE ? 0 : MAX_EVALUATIONS,
                           .first_step = 0.5,
                           .enough = 1e-9},
                unknowns);
        calibration[0] = find_biases(&p, unknowns);
        for (size_t c = 0; c < classes; c++)
            calibration[1 + c] = p.biases[c] - calibration[0] * p.frequencies[c];
    }
    scratch_release(work, mark);
    return calibration;
}

void calibration_apply(job *work, const double *calibration, const feature_map *map,
                       readout *layer) {
    if (!calibration || !job_ok(work))
        return;
    for (size_t c = 0; c < layer->slopes.rows; c++) {
        for (size_t j = 0; j < layer->slopes.cols; j++)
            dense_row(layer->slopes, c)[j] *= calibration[0];
        layer->intercepts[c] = calibration[0] * layer->intercepts[c] + calibration[1 + c];
    }
    readout_fold(work, layer, map);
}
