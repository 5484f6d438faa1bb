/* Adam (Kingma and Ba, 2015) with weight decay on the mean loss of small batches. The rate stays
 * the same, and the result is a running average of the weights that favours the latest eighth of
 * the steps. That averages out the batches' noise, so training can stop at any step.
 *
 * Each feature has a learnt gain, so a useless column fades from all units at once. For a monotone
 * network, each step moves every weight on a path from a constrained input to its side of 0.
 *
 * A matrix of activations has a row per unit and a column per row of the batch.
 */
#include "learners/network/training.h"

#include <string.h>

#include "base/numbers.h"

/* Chosen on six of the arena's tables, where a decay ten times as large or as small cost 1 to 10%,
 * and the others mattered less. The first weights' deviation is over the root of the inputs, and a
 * number's k-th wave starts near k times the first frequency. */
static const double WEIGHT_DECAY = 0.02, FIRST_WEIGHTS = 2, FIRST_FREQUENCY = 1.3, WAVE_RATE = 3;

/* Waves start faint, or they would fit noise before the inputs have fitted the signal. */
static const float FIRST_WAVE_GAIN = 0.2f;

/* Where each array starts among a network's values. Sizes are padded for the kernels, with zeros.
 */
typedef struct layout {
    size_t sizes[NETWORK_LAYERS + 1];
    size_t weights[NETWORK_LAYERS], biases[NETWORK_LAYERS]; /* the weights have a row per input */
    size_t gains, frequencies, phases, end;
} layout;

static layout layout_of(const network_problem *p) {
    layout at = {.sizes = {round_up(p->inputs + p->waves, 4), p->units, p->units,
                           round_up(p->on->targets.cols, 4)}};
    size_t *starts[] = {at.weights,    at.weights + 1, at.weights + 2,  at.biases, at.biases + 1,
                        at.biases + 2, &at.gains,      &at.frequencies, &at.phases};
    size_t lengths[] = {at.sizes[0] * p->units,
                        p->units * p->units,
                        p->units * at.sizes[3],
                        p->units,
                        p->units,
                        at.sizes[3],
                        at.sizes[0],
                        p->waves,
                        p->waves};
    for (size_t k = 0; k < COUNT_OF(starts); k++) {
        *starts[k] = at.end;
        at.end += round_up(lengths[k], NETWORK_LANES);
    }
    return at;
}

/* The last layer is narrow, so its weights have a row per output instead. */
static size_t weight_place(const layout *at, size_t layer, size_t from, size_t to) {
    return at->weights[layer] + (layer + 1 < NETWORK_LAYERS ? from * at->sizes[layer + 1] + to
                                                            : to * at->sizes[layer] + from);
}

/* The sign that a weight must have, or 0. Only the first half of each layer's units read
 * constrained inputs, so that the others stay free. */
static void keep_signs(const network_problem *p, const layout *at, float *values) {
    for (size_t l = 0; l < NETWORK_LAYERS && p->directions; l++)
        for (size_t from = 0; from < (l ? p->units / 2 : p->inputs); from++)
            for (size_t to = 0; to < at->sizes[l + 1] && (l || p->directions[from]); to++) {
                float *weight = values + weight_place(at, l, from, to);
                bool allowed = (l ? 1 : (float)p->directions[from]) * *weight > 0 &&
                               (l + 1 == NETWORK_LAYERS || to < p->units / 2);
                *weight = allowed ? *weight : 0;
            }
    for (size_t j = 0; j < p->inputs && p->directions; j++)
        values[at->gains + j] = fmaxf(values[at->gains + j], 0);
}

static float *floats(job *work, size_t rows, size_t cols) {
    return scratch_new(work, rows, cols, sizeof(float));
}

static float draw(random_stream *stream, double deviation) {
    return (float)(deviation * sqrt(12) * (random_uniform(stream) - 0.5));
}

trainee trainee_new(job *work, const network_problem *p, const float *points, uint64_t seed) {
    layout at = layout_of(p);
    trainee net = {p,
                   points,
                   {floats(work, at.end, 1), floats(work, at.end, 1), floats(work, at.end, 1),
                    floats(work, at.end, 1)},
                   floats(work, at.end, 1),
                   .stream = {seed},
                   .order = scratch_new(work, p->on->targets.rows, 1, sizeof(uint32_t))};
    float *values = net.state.values;
    if (!job_ok(work))
        return net;
    /* The last layer starts at 0, so the scores start at the offsets. */
    for (size_t l = 0; l + 1 < NETWORK_LAYERS; l++) {
        size_t inputs = l ? p->units : p->inputs + p->waves;
        for (size_t k = 0; k < inputs * p->units; k++)
            values[at.weights[l] + k] = draw(&net.stream, FIRST_WEIGHTS / sqrt((double)inputs));
        for (size_t u = 0; u < p->units; u++)
            values[at.biases[l] + u] = draw(&net.stream, 0.5);
    }
    for (size_t f = 0; f < p->inputs + p->waves; f++)
        values[at.gains + f] = f < p->inputs ? 1 : FIRST_WAVE_GAIN;
    for (size_t j = 0, k = 0; j < p->inputs; j++)
        for (size_t own = 1; own <= p->wave_counts[j]; own++, k++) {
            values[at.frequencies + k] =
                (float)(FIRST_FREQUENCY * ((double)own + draw(&net.stream, 0.3)));
            values[at.phases + k] = draw(&net.stream, 2);
        }
    keep_signs(p, &at, values);
    return net;
}

void trainee_leave_out(trainee *net, size_t first, size_t end) {
    net->count = 0;
    for (size_t i = 0; i < net->problem->on->targets.rows; i++)
        if (i < first || i >= end)
            net->order[net->count++] = (uint32_t)i;
    net->used = net->count;
}

typedef struct batch {
    layout at;
    size_t *rows;
    float *features, *sines; /* before their gains; and each wave's sine */
    float *values[NETWORK_LAYERS + 1], *slopes[NETWORK_LAYERS + 1];
    float *by_values[2], *turned, *gradients;
    double *scores, *targets, *weights, *residuals, *curvatures;
} batch;

static batch batch_new(job *work, const network_problem *p) {
    batch b = {layout_of(p), .rows = scratch_new(work, p->batch, 1, sizeof(size_t))};
    size_t widest = max_size(max_size(b.at.sizes[0], p->units), b.at.sizes[3]),
           outputs = p->on->targets.cols;
    float **matrices[] = {&b.features,  &b.sines,        b.values,     b.values + 1,
                          b.values + 2, b.values + 3,    b.slopes + 1, b.slopes + 2,
                          b.by_values,  b.by_values + 1, &b.turned};
    double **columns[] = {&b.scores, &b.targets, &b.weights, &b.residuals, &b.curvatures};
    for (size_t k = 0; k < COUNT_OF(matrices); k++)
        *matrices[k] = floats(work, widest, p->batch);
    for (size_t k = 0; k < COUNT_OF(columns); k++)
        *columns[k] = scratch_doubles(work, p->batch, outputs);
    b.gradients = floats(work, b.at.end, 1);
    return b;
}

static void find_features(const trainee *net, const float *values, const batch *b) {
    const network_problem *p = net->problem;
    size_t size = p->batch;
    float *restrict waves = b->features + p->inputs * size;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < p->inputs; j++)
            b->features[j * size + i] = net->points[b->rows[i] * p->inputs + j];
    for (size_t j = 0, k = 0; j < p->inputs; j++)
        for (size_t end = k + p->wave_counts[j]; k < end; k++)
            kernels_f32()->waves(b->features + j * size, values[b->at.frequencies + k],
                                 values[b->at.phases + k], waves + k * size, b->sines + k * size,
                                 size);
    for (size_t f = 0; f < b->at.sizes[0]; f++) {
        float gain = values[b->at.gains + f];
        for (size_t i = f * size; i < (f + 1) * size; i++)
            b->values[0][i] = gain * b->features[i];
    }
}

/* Leaves the scores, without the offsets, in `scores`. */
static void forward(const trainee *net, const float *values, const batch *b) {
    const layout *at = &b->at;
    size_t size = net->problem->batch, outputs = net->problem->on->targets.cols;
    find_features(net, values, b);
    for (size_t l = 0; l < NETWORK_LAYERS; l++) {
        size_t start = at->weights[l];
        kernels_f32()->product(values + start, weight_place(at, l, 0, 1) - start,
                               weight_place(at, l, 1, 0) - start, b->values[l], at->sizes[l + 1],
                               at->sizes[l], size, b->values[l + 1]);
        for (size_t u = 0; u < at->sizes[l + 1] && l + 1 < NETWORK_LAYERS; u++)
            kernels_f32()->squareplus(b->values[l + 1] + u * size, values[at->biases[l] + u],
                                      (float)unit_sign(u), b->slopes[l + 1] + u * size, size);
    }
    for (size_t i = 0; i < size; i++)
        for (size_t r = 0; r < outputs; r++)
            b->scores[i * outputs + r] = b->values[NETWORK_LAYERS][r * size + i] +
                                         values[at->biases[NETWORK_LAYERS - 1] + r];
}

/* Σ a·b, or Σ a if `b` is NULL. Eight partial sums fix the order, and let the compiler use vectors.
 */
static inline float total_of(const float *a, const float *b, size_t count) {
    float sums[8] = {0};
    for (size_t i = 0; i < count; i += 8)
        for (size_t lane = 0; lane < 8; lane++)
            sums[lane] += b ? a[i + lane] * b[i + lane] : a[i + lane];
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
           ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

static void turn(const float *restrict from, size_t rows, size_t cols, float *restrict to) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = 0; i < rows; i++)
            to[j * rows + i] = from[i * cols + j];
}

/* Writes the mean loss's derivatives with respect to the scores. */
static void find_errors(const network_problem *p, const batch *b, float *by_scores) {
    const folded_targets *on = p->on;
    size_t size = p->batch, outputs = on->targets.cols;
    for (size_t i = 0; i < size; i++) {
        b->weights[i] = -on->weights[b->rows[i]] / (double)size;
        for (size_t r = 0; r < outputs; r++) {
            b->scores[i * outputs + r] += dense_row(p->offsets, b->rows[i])[r];
            b->targets[i * outputs + r] = dense_row(on->targets, b->rows[i])[r];
        }
    }
    loss_gradients(on->loss, size, outputs, b->scores, b->targets, b->weights, b->residuals,
                   b->curvatures);
    /* Rounding to this grid hides the last bits, in which machines differ, and leaves no tiny
     * values. */
    for (size_t r = 0; r < b->at.sizes[NETWORK_LAYERS]; r++)
        for (size_t i = 0; i < size; i++)
            by_scores[r * size + i] =
                r < outputs
                    ? (float)((fmax(-1e3, fmin(b->residuals[i * outputs + r], 1e3)) + 0x1.8p28) -
                              0x1.8p28)
                    : 0;
}

static void backward(const trainee *net, const batch *b) {
    const network_problem *p = net->problem;
    const layout *at = &b->at;
    const kernels *cpu = kernels_f32();
    const float *values = net->state.values;
    size_t size = p->batch;
    float *above = b->by_values[0], *below = b->by_values[1], *gradients = b->gradients;
    find_errors(p, b, above);
    for (size_t l = NETWORK_LAYERS; l-- > 0;) {
        size_t start = at->weights[l], from = at->sizes[l], to = at->sizes[l + 1];
        bool last = l + 1 == NETWORK_LAYERS;
        for (size_t u = 0; u < to; u++)
            gradients[at->biases[l] + u] = total_of(above + u * size, NULL, size);
        turn(last ? b->values[l] : above, p->units, size, b->turned);
        cpu->product(last ? above : b->values[l], size, 1, b->turned, last ? to : from, size,
                     p->units, gradients + start);
        cpu->product(values + start, weight_place(at, l, 1, 0) - start,
                     weight_place(at, l, 0, 1) - start, above, from, to, size, below);
        for (size_t i = 0; i < from * size && l; i++)
            below[i] *= b->slopes[l][i];
        float *spare = above;
        above = below;
        below = spare;
    }
    for (size_t f = 0; f < at->sizes[0]; f++)
        gradients[at->gains + f] = total_of(above + f * size, b->features + f * size, size);
    for (size_t j = 0, k = 0; j < p->inputs; j++)
        for (size_t end = k + p->wave_counts[j]; k < end; k++) {
            float *by_angle = above + (p->inputs + k) * size,
                  gain = values[at->gains + p->inputs + k];
            for (size_t i = 0; i < size; i++)
                by_angle[i] *= -gain * b->sines[k * size + i];
            gradients[at->phases + k] = total_of(by_angle, NULL, size);
            gradients[at->frequencies + k] = total_of(by_angle, b->features + j * size, size);
        }
}

static void take_step(trainee *net, const batch *b, size_t first, size_t end, double rate,
                      double decay) {
    adam_state own = {net->state.values + first, net->state.first + first,
                      net->state.second + first, net->state.average + first};
    /* The rate rises over the first steps, while the second moments are still too low. */
    rate *= fmin(1, (double)(net->steps + 1) / 20);
    adam_step step = {(float)rate, (float)(rate * decay),
                      net->problem->directions ? 0 : (float)(8 / (8 + (double)net->steps))};
    kernels_f32()->adam(own, b->gradients + first, step, end - first);
}

void trainee_learn(job *work, trainee *net, size_t steps) {
    const network_problem *p = net->problem;
    scratch_mark mark = scratch_top(work);
    batch b = batch_new(work, p);

    for (size_t done = 0; done < steps && (done % 64 ? job_ok(work) : job_poll(work));
         done++, net->steps++) {
        for (size_t i = 0; i < p->batch; i++) {
            if (net->used == net->count) {
                random_shuffle(&net->stream, net->order, net->count, sizeof *net->order);
                net->used = 0;
            }
            b.rows[i] = net->order[net->used++];
        }
        forward(net, net->state.values, &b);
        backward(net, &b);
        take_step(net, &b, 0, b.at.biases[0], p->rate, WEIGHT_DECAY);
        take_step(net, &b, b.at.biases[0], b.at.gains, p->rate, 0);
        take_step(net, &b, b.at.gains, b.at.frequencies, p->rate, WEIGHT_DECAY);
        take_step(net, &b, b.at.frequencies, b.at.end, WAVE_RATE * p->rate, 0);
        /* An average of weights that have their signs has them too. */
        keep_signs(p, &b.at, net->state.values);
        for (size_t k = 0; k < b.at.end && p->directions; k++)
            net->state.average[k] += (float)(8 / (8 + (double)net->steps)) *
                                     (net->state.values[k] - net->state.average[k]);
    }
    scratch_release(work, mark);
}

void trainee_add_scores(job *work, const trainee *net, size_t first, double factor, dense scores) {
    size_t size = net->problem->batch;
    scratch_mark mark = scratch_top(work);
    batch b = batch_new(work, net->problem);
    for (size_t done = 0; done < scores.rows && job_ok(work); done += size) {
        for (size_t i = 0; i < size; i++)
            b.rows[i] = first + min_size(done + i, scores.rows - 1);
        forward(net, net->state.average, &b);
        for (size_t at = 0; at < min_size(size, scores.rows - done) * scores.cols; at++)
            scores.at[done * scores.cols + at] += factor * b.scores[at];
    }
    scratch_release(work, mark);
}

void trainee_mark_best(const trainee *net) {
    memcpy(net->best, net->state.average, layout_of(net->problem).end * sizeof(float));
}

void trainee_return_to_best(const trainee *net) {
    size_t bytes = layout_of(net->problem).end * sizeof(float);
    memcpy(net->state.average, net->best, bytes);
    memcpy(net->state.values, net->best, bytes);
}

/* To a 256th of their root mean square, so that a weight takes two bytes and no accuracy is lost.
 */
static void round_layer(network_layer *layer) {
    dense weights = layer->weights;
    double squares = 0;
    for (size_t i = 0; i < weights.rows; i++)
        for (size_t j = 0; j < weights.cols; j++)
            squares += dense_row(weights, i)[j] * dense_row(weights, i)[j];
    layer->step =
        to_float32(fmax(sqrt(squares / (double)(weights.rows * weights.cols)) / 256, 1e-30));
    for (size_t i = 0; i < weights.rows; i++)
        for (size_t j = 0; j < weights.cols; j++)
            dense_row(weights, i)[j] =
                layer->step * rint(dense_row(weights, i)[j] / layer->step) + 0.0;
}

void trainee_keep(const trainee *net, network *kept) {
    layout at = layout_of(net->problem);
    const float *values = net->state.average;
    for (size_t k = 0; k < net->problem->waves; k++) {
        kept->waves[2 * k] = values[at.frequencies + k];
        kept->waves[2 * k + 1] = values[at.phases + k];
    }
    for (size_t l = 0; l < NETWORK_LAYERS; l++) {
        dense weights = kept->layers[l].weights;
        for (size_t to = 0; to < weights.cols; to++) {
            for (size_t from = 0; from + 1 < weights.rows; from++)
                dense_row(weights, from)[to] = (double)values[weight_place(&at, l, from, to)] *
                                               (l ? 1 : values[at.gains + from]);
            dense_row(weights, weights.rows - 1)[to] = values[at.biases[l] + to];
        }
        round_layer(&kept->layers[l]);
    }
}
