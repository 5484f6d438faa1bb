/* Adam (Kingma and Ba, 2015) on small batches, for
 *
 *     mean loss + λ·(Σ_inputs |w_input| + |c|),    λ = PENALTY·noise/√rows.
 *
 * An input's weights are penalised as one group, so that a useless input is dropped from all units.
 * After each step every c is raised to 0, and every constrained weight is moved to its side of 0.
 * Each unit is then monotone, and so is their sum. tanh is odd, so c ≥ 0 costs a free input
 * nothing.
 */
#include "learners/network/training.h"

#include <math.h>

#include "base/parallel.h"
#include "base/random.h"

/* Twice the steps, or half or twice the rate or penalty, moved held-out errors by under 1%. */
enum { STEPS = 4000, BATCH_ROWS = 64, UNITS = NETWORK_UNITS };
enum { POLL_STEPS = 500 };
/* The rate falls from the first to 0, which averages out the batches' noise. */
static const double FIRST_RATE = 0.04, PENALTY = 0.1;
/* Adam's memories. Its floor is high, so that a weight whose slope is only rounding stays put. */
static const double MOMENTUM = 0.9, MEMORY = 0.99, LEAST_SLOPE = 1e-3;
/* The length of a group below which its penalty is smooth. */
static const double SMOOTHING = 0.05;

/* A network's unknowns are a matrix with a column per unit. After a row per input come these. */
enum { BIASES, COEFFICIENTS, INTERCEPT, EXTRA_ROWS };

typedef struct training {
    const network_problem *problem;
    dense networks; /* each one's unknowns, one below the other */
    double *held_out;
} training;

typedef struct batch {
    dense inputs, hidden; /* the inputs end in a 1 */
    size_t rows[BATCH_ROWS];
    double scores[BATCH_ROWS];
} batch;

static void forward(job *work, const network_problem *problem, dense unknowns, batch *b) {
    const kernels *cpu = kernels_f64();
    size_t inputs = problem->inputs.cols;
    for (size_t i = 0; i < BATCH_ROWS; i++) {
        dense_assign(dense_block(b->inputs, i, 0, 1, inputs),
                     as_is(dense_block(problem->inputs, b->rows[i], 0, 1, inputs)));
        dense_row(b->inputs, i)[inputs] = 1;
    }
    dense_clear(b->hidden);
    cpu->multiply(as_is(b->inputs), unknowns.at, unknowns.step, inputs + 1, BATCH_ROWS, UNITS, 1,
                  b->hidden.at, b->hidden.step);
    if (!cpu->apply(CURVE_TANH, 1, b->hidden.at, BATCH_ROWS * b->hidden.step))
        job_reject(work, "the fit overflows float64; rescale X, y or the sample weights");
    for (size_t i = 0; i < BATCH_ROWS; i++)
        b->scores[i] =
            dense_row(unknowns, inputs + INTERCEPT)[0] +
            cpu->dot(dense_row(b->hidden, i), dense_row(unknowns, inputs + COEFFICIENTS), UNITS);
}

/* Writes the gradient of the batch's mean loss, and spoils its hidden values. */
static void backward(const network_problem *problem, dense unknowns, batch *b, dense gradient) {
    const folded_targets *on = problem->on;
    size_t inputs = problem->inputs.cols;
    const double *coefficients = dense_row(unknowns, inputs + COEFFICIENTS);
    dense_clear(gradient);
    for (size_t i = 0; i < BATCH_ROWS; i++) {
        double score = b->scores[i] + dense_row(problem->offsets, b->rows[i])[0], residual,
               curvature;
        loss_gradients(on->loss, 1, 1, &score, dense_row(on->targets, b->rows[i]), NULL, &residual,
                       &curvature);
        double slope = -residual / BATCH_ROWS, *hidden = dense_row(b->hidden, i);
        dense_row(gradient, inputs + INTERCEPT)[0] += slope;
        for (size_t u = 0; u < UNITS; u++) {
            dense_row(gradient, inputs + COEFFICIENTS)[u] += slope * hidden[u];
            hidden[u] = slope * coefficients[u] * (1 - hidden[u] * hidden[u]);
        }
    }
    kernels_f64()->multiply(transposed(b->inputs), b->hidden.at, b->hidden.step, BATCH_ROWS,
                            inputs + 1, UNITS, 1, gradient.at, gradient.step);
}

/* The sign that a row of the unknowns must have, or 0. */
static int sign_of(const network_problem *problem, size_t row) {
    size_t inputs = problem->inputs.cols;
    return row < inputs ? problem->directions[row] : row == inputs + COEFFICIENTS;
}

static void start(const network_problem *problem, random_stream *stream, dense unknowns) {
    size_t inputs = problem->inputs.cols;
    for (size_t row = 0; row < inputs + INTERCEPT; row++) {
        /* Each unit's argument, and the sum of the units, start with a spread below 1. */
        double size = row < inputs             ? 0.5 / sqrt((double)inputs)
                      : row == inputs + BIASES ? 1
                                               : 1.0 / UNITS;
        for (size_t u = 0; u < UNITS; u++) {
            double value = size * random_normal(stream);
            int sign = sign_of(problem, row);
            dense_row(unknowns, row)[u] = sign ? sign * fabs(value) : value;
        }
    }
}

typedef struct moments {
    dense first, second;
} moments;

static void take_step(const network_problem *problem, dense gradient, double penalty, int step,
                      moments past, dense unknowns) {
    size_t inputs = problem->inputs.cols;
    double rate = FIRST_RATE * (1 - (double)step / STEPS) / (1 - pow(MOMENTUM, step + 1));
    double unbias = 1 / (1 - pow(MEMORY, step + 1));
    for (size_t row = 0; row < unknowns.rows; row++) {
        double *values = dense_row(unknowns, row), *first = dense_row(past.first, row),
               *second = dense_row(past.second, row);
        double pull =
            row < inputs || row == inputs + COEFFICIENTS
                ? penalty / sqrt(kernels_f64()->dot(values, values, UNITS) + SMOOTHING * SMOOTHING)
                : 0;
        int sign = sign_of(problem, row);
        for (size_t u = 0; u < UNITS; u++) {
            double slope = dense_row(gradient, row)[u] + pull * values[u];
            first[u] += (1 - MOMENTUM) * (slope - first[u]);
            second[u] += (1 - MEMORY) * (slope * slope - second[u]);
            values[u] -= rate * first[u] / (sqrt(second[u] * unbias) + LEAST_SLOPE);
            values[u] = sign * values[u] < 0 ? 0 : values[u];
        }
    }
}

static void train(job *worker, void *context, size_t fold) {
    const training *all = context;
    const network_problem *problem = all->problem;
    const folded_targets *on = problem->on;
    size_t rows = on->targets.rows, inputs = problem->inputs.cols, height = inputs + EXTRA_ROWS;
    bool whole = fold == on->split.validated;
    size_t first = whole ? 0 : left_out_from(&on->split, fold),
           end = whole ? 0 : on->split.start[fold + 1];
    dense unknowns = dense_block(all->networks, fold * height, 0, height, UNITS);
    dense gradient = dense_scratch(worker, height, UNITS);
    moments past = {dense_scratch(worker, height, UNITS), dense_scratch(worker, height, UNITS)};
    batch b = {.inputs = dense_scratch(worker, BATCH_ROWS, inputs + 1),
               .hidden = dense_scratch(worker, BATCH_ROWS, UNITS)};
    double *sums = scratch_doubles(worker, rows, 1), total = 0;
    if (!job_ok(worker))
        return;
    for (size_t i = 0; i < rows; i++)
        sums[i] = total += i >= first && i < end ? 0 : on->weights[i];
    random_stream stream = {on->seed + (fold << 20)};
    start(problem, &stream, unknowns);
    double penalty = PENALTY * problem->noise / sqrt(total);
    for (int step = 0; step < STEPS && (step % POLL_STEPS ? job_ok(worker) : job_poll(worker));
         step++) {
        for (size_t i = 0; i < BATCH_ROWS; i++)
            b.rows[i] = random_pick(&stream, sums, rows);
        forward(worker, problem, unknowns, &b);
        backward(problem, unknowns, &b, gradient);
        take_step(problem, gradient, penalty, step, past, unknowns);
    }
    for (size_t row = whole ? 0 : on->split.start[fold]; row < end; row += BATCH_ROWS) {
        for (size_t i = 0; i < BATCH_ROWS; i++)
            b.rows[i] = min_size(row + i, end - 1);
        forward(worker, problem, unknowns, &b);
        for (size_t i = 0; i < BATCH_ROWS; i++)
            all->held_out[b.rows[i]] = b.scores[i];
    }
}

double monotone_network_solve(job *work, const network_problem *problem, dense units,
                              double *coefficients, double *held_out) {
    scratch_mark mark = scratch_top(work);
    size_t count = units.rows / UNITS, inputs = problem->inputs.cols, height = inputs + EXTRA_ROWS;
    training all = {problem, dense_scratch(work, count * height, UNITS), held_out};
    parallel_for(work, count, 4.0 * STEPS * BATCH_ROWS * UNITS * (double)(count * height), train,
                 &all);
    double intercept = 0;
    for (size_t n = 0; n < count && job_ok(work); n++) {
        dense unknowns = dense_block(all.networks, n * height, 0, height, UNITS);
        dense_assign(dense_block(units, n * UNITS, 0, UNITS, inputs + 1), transposed(unknowns));
        for (size_t u = 0; u < UNITS; u++)
            coefficients[n * UNITS + u] =
                dense_row(unknowns, inputs + COEFFICIENTS)[u] / (double)count;
        intercept += dense_row(unknowns, inputs + INTERCEPT)[0] / (double)count;
    }
    scratch_release(work, mark);
    return intercept;
}
