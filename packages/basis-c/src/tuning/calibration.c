/* Minimises the log loss of out-of-sample scores. At T = 0, κ = 1 and b = 0 the probabilities are
 * f, which is right for a model that has learnt nothing. The targets are softened by one imagined
 * row with the classes f (after Platt), so that T stays finite when no row is misclassified, and a
 * prior keeps each b from following the few errors of one class.
 */
#include "tuning/calibration.h"

#include <string.h>

#include "base/numbers.h"
#include "linalg/descent.h"

enum { MAX_EVALUATIONS = 80 };

static const double BIAS_SPREAD = 0.3;
/* The slope of the logit at a probability of a half. */
static const double FIRST_TEMPERATURE = 4;
/* For a class of which a stream has seen no row. */
static const double LEAST_FREQUENCY = 1e-12;

/* The unknowns are a calibration, with T and κ as logarithms. */
typedef struct problem {
    const validation *checked;
    dense scores; /* less the frequencies */
    double *frequencies, *log_frequencies, *shares, *logits;
} problem;

static double log_loss(job *work, void *context, const double *unknowns, double *gradient) {
    (void)work;
    const problem *p = context;
    size_t classes = p->scores.cols;
    const double *biases = unknowns + CALIBRATION_BIASES;
    double rows = (double)p->scores.rows, soft = 1 / (rows + 1), loss = 0, others;
    double temperature = exp(unknowns[CALIBRATION_TEMPERATURE]);
    double prior_weight = exp(unknowns[CALIBRATION_PRIOR_WEIGHT]);
    double *by_bias = gradient + CALIBRATION_BIASES;
    memset(gradient, 0, (CALIBRATION_BIASES + classes) * sizeof *gradient);
    for (size_t i = 0; i < p->scores.rows; i++) {
        const double *scores = dense_row(p->scores, i);
        size_t own = dataset_class(&p->checked->rows, i);
        double expected = 0;
        for (size_t c = 0; c < classes; c++) {
            p->logits[c] =
                temperature * scores[c] + prior_weight * p->log_frequencies[c] + biases[c];
            expected += p->logits[c] * (soft * p->frequencies[c] + (c == own) * (1 - soft));
        }
        double largest = p->logits[largest_position(p->logits, classes)];
        softmax(p->logits, classes, &others);
        loss += p->shares[i] * (largest + log1p(others) - expected);
        for (size_t c = 0; c < classes; c++) {
            double error = p->logits[c] - soft * p->frequencies[c] - (c == own) * (1 - soft);
            gradient[CALIBRATION_TEMPERATURE] += p->shares[i] * error * temperature * scores[c];
            by_bias[c] += p->shares[i] * error;
        }
    }
    double precision = 1 / (BIAS_SPREAD * BIAS_SPREAD * rows);
    for (size_t c = 0; c < classes; c++) {
        gradient[CALIBRATION_PRIOR_WEIGHT] += by_bias[c] * prior_weight * p->log_frequencies[c];
        by_bias[c] += precision * biases[c];
        loss += precision * biases[c] * biases[c] / 2;
    }
    return loss;
}

static problem problem_new(job *work, const validation *checked) {
    size_t rows = checked->errors.rows, classes = checked->errors.cols;
    problem p = {checked,
                 dense_scratch_copy(work, checked->errors),
                 scratch_doubles(work, classes, 1),
                 scratch_doubles(work, classes, 1),
                 scratch_copy(work, checked->shares, rows),
                 scratch_doubles(work, classes, 1)};
    if (!job_ok(work))
        return p;
    double total = 0;
    for (size_t i = 0; i < rows; i++)
        total += p.shares[i];
    for (size_t i = 0; i < rows; i++)
        p.frequencies[dataset_class(&checked->rows, i)] += p.shares[i] /= total;
    for (size_t c = 0; c < classes; c++)
        p.log_frequencies[c] = log(fmax(p.frequencies[c], 0.1 / (double)rows));
    for (size_t i = 0; i < rows; i++) {
        size_t own = dataset_class(&checked->rows, i);
        double *scores = dense_row(p.scores, i);
        /* One wild score must not decide the temperature. */
        for (size_t c = 0; c < classes; c++)
            scores[c] = fmax(-1, fmin(2, scores[c] + (c == own))) - p.frequencies[c];
    }
    return p;
}

double *calibration_new(job *work, const validation *checked) {
    size_t classes = checked->errors.cols, present = 0;
    scratch_mark mark = scratch_top(work);
    problem p = problem_new(work, checked);
    double *calibration = memory_doubles(work, CALIBRATION_BIASES + classes, 1);
    if (calibration) {
        for (size_t c = 0; c < classes; c++)
            present += p.frequencies[c] > 0;
        calibration[CALIBRATION_TEMPERATURE] = log(FIRST_TEMPERATURE);
        descent search = {.objective = log_loss,
                          .context = &p,
                          .size = CALIBRATION_BIASES + classes,
                          .evaluations = MAX_EVALUATIONS,
                          .first_step = 0.5,
                          .enough = 1e-9};
        if (present > 1)
            descend(work, &search, calibration);
        for (size_t i = 0; i < CALIBRATION_BIASES; i++)
            calibration[i] = exp(calibration[i]);
        /* These rows say nothing about a class that they lack. */
        for (size_t c = 0; c < classes; c++)
            calibration[CALIBRATION_BIASES + c] *= p.frequencies[c] > 0;
    }
    scratch_release(work, mark);
    return calibration;
}

void calibration_apply(job *work, const double *calibration, const feature_map *map,
                       const summary *sums, readout *layer) {
    if (!calibration || !job_ok(work))
        return;
    double temperature = calibration[CALIBRATION_TEMPERATURE];
    for (size_t c = 0; c < layer->slopes.rows; c++) {
        double frequency =
            fmax(sums->origin[map->width + c] + sums->mean[map->width + c], LEAST_FREQUENCY);
        for (size_t j = 0; j < layer->slopes.cols; j++)
            dense_row(layer->slopes, c)[j] *= temperature;
        layer->intercepts[c] = temperature * (layer->intercepts[c] - frequency) +
                               calibration[CALIBRATION_PRIOR_WEIGHT] * log(frequency) +
                               calibration[CALIBRATION_BIASES + c];
    }
    readout_fold(work, layer, map);
    readout_check_finite(work, layer);
}
