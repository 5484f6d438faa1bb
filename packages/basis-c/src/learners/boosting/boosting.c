/* Newton boosting (Friedman, 2001). Each partition's cuts are searched on a random part of the
 * rows, and each of its cells then gets, from all the rows,
 *
 *     rate·Σ ω·residual / (Σ ω·curvature + λ).
 *
 * One run leaves out each validated fold, and one has all the rows. They advance together, and the
 * last is cut to the length at which the others' held-out loss was least.
 */
#include "learners/boosting/boosting.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"

enum { ROUND_STEPS = 10, MIN_PATIENCE = 30, SHARE_DIGITS = 7 };
/* Keeps a cell of a few confident rows from taking a wild step. */
static const double MAX_STEP = 3;

/* The ridge penalty λ on a box's value, counted in the curvature of the rows. A row's curvature is
 * 1 under the squared error, at most a quarter for two classes, and less again for one of many, so
 * labels get a smaller λ. */
static double penalty_for(const loss_kind *loss) {
    return loss->link == LINK_SOFTMAX ? 1 : loss->link == LINK_LOGIT ? 3 : 5;
}

typedef struct run {
    size_t first, end; /* the rows that it leaves out */
    size_t judged;     /* the first of those that it is judged on */
    dense scores;
    random_stream stream;
} run;

typedef struct booster {
    const binned_inputs *inputs;
    const folded_targets *on;
    const boosting *how;
    run runs[MAX_FOLDS + 1];
    /* Where the only run that validates lacks few rows, a search on all of them would find much the
     * same cuts. The last run then takes that one's, and only fits its own values. */
    bool shares_cuts;
    boosted sum;
    size_t done;
} booster;

/* The worth of 1 in a gradient_sum's two halves. */
typedef struct gradient_units {
    double residual, curvature;
} gradient_units;

/* One task's working arrays. */
typedef struct workspace {
    double *residuals, *curvatures; /* per row and output; 0 in the rows that are left out */
    gradient_sum *gradients;        /* the same as whole numbers */
    gradient_units units;
    gradient_sum *combined; /* per row and channel */
    gradient_sum *cell_sums;
    dense values, weights;
    uint64_t *own_rows, *searched;
    uint8_t *cells;
    void *shape;
} workspace;

/* No sum of n values exceeds √(n·Σ value²), and the units keep that at 2³⁰. */
static gradient_units round_gradients(const double *residuals, const double *curvatures,
                                      size_t count, double penalty, gradient_sum *gradients) {
    const kernels *cpu = kernels_f64();
    gradient_units units = {
        0x1p-30 * fmax(sqrt((double)count * cpu->dot(residuals, residuals, count)), 1e-100),
        0x1p-30 * (sqrt((double)count * cpu->dot(curvatures, curvatures, count)) + penalty)};
    double by_residual = 1 / units.residual, by_curvature = 1 / units.curvature;
    for (size_t at = 0; at < count; at++)
        gradients[at] = gradient_of(residuals[at] * by_residual, curvatures[at] * by_curvature);
    return units;
}

static void find_gradients(const booster *b, const run *own, workspace *s) {
    const folded_targets *on = b->on;
    size_t rows = on->targets.rows, outputs = on->targets.cols, firsts[] = {0, own->end},
           ends[] = {own->first, rows};
    for (size_t part = 0; part < 2; part++) {
        size_t first = firsts[part], at = first * outputs;
        loss_gradients(on->loss, ends[part] - first, outputs, own->scores.at + at,
                       on->targets.at + at, on->weights + first, s->residuals + at,
                       s->curvatures + at);
    }
    memset(s->residuals + own->first * outputs, 0,
           (own->end - own->first) * outputs * sizeof(double));
    memset(s->curvatures + own->first * outputs, 0,
           (own->end - own->first) * outputs * sizeof(double));
    s->units = round_gradients(s->residuals, s->curvatures, rows * outputs, penalty_for(on->loss),
                               s->gradients);
}

/* Random combinations of many outputs keep the distances between rows' gradients, and so the gains
 * of cuts (Iosipoi and Vakhrushev, 2022). Returns their units. */
static gradient_units combine_outputs(job *work, run *own, const workspace *s, size_t channels,
                                      double penalty) {
    size_t rows = own->scores.rows, outputs = own->scores.cols;
    dense factors = dense_scratch(work, channels, outputs);
    double *residuals = scratch_uninitialised(work, rows, 2 * channels, sizeof(double));
    if (!residuals)
        return s->units;
    double *curvatures = residuals + rows * channels;
    for (size_t at = 0; at < channels * outputs; at++)
        dense_row(factors, at / outputs)[at % outputs] = random_normal(&own->stream);
    for (size_t i = 0; i < rows; i++)
        for (size_t c = 0; c < channels; c++) {
            double residual = 0, curvature = 0;
            for (size_t r = 0; r < outputs; r++) {
                residual += dense_row(factors, c)[r] * s->residuals[i * outputs + r];
                curvature += s->curvatures[i * outputs + r];
            }
            residuals[i * channels + c] = residual;
            curvatures[i * channels + c] = curvature;
        }
    return round_gradients(residuals, curvatures, rows * channels, penalty, s->combined);
}

/* Taking "or" with a random word for each 1 in a share's binary digits, and "and" for each 0, from
 * the last digit to the first, leaves each bit set with that probability. */
static void sample_rows(const boosting *how, run *own, const workspace *s) {
    size_t rows = own->scores.rows;
    double share = fmin(how->searched_share,
                        (double)how->max_searched_rows / (double)(rows - (own->end - own->first)));
    unsigned digits = (unsigned)ceil(share * (1 << SHARE_DIGITS) - 0.5);
    for (size_t word = 0; word < divide_up(rows, WORD_ROWS); word++) {
        uint64_t bits = 0;
        for (int digit = 0; digit < SHARE_DIGITS; digit++)
            bits = digits >> digit & 1 ? bits | random_raw(&own->stream)
                   : bits              ? bits & random_raw(&own->stream)
                                       : 0;
        s->searched[word] = (digits >> SHARE_DIGITS ? UINT64_MAX : bits) & s->own_rows[word];
    }
}

static void search(job *worker, booster *b, size_t fold, const workspace *s) {
    run *own = &b->runs[fold];
    scratch_mark mark = scratch_top(worker);
    size_t channels = min_size(own->scores.cols, b->how->max_channels);
    double penalty = penalty_for(b->on->loss);
    gradient_units units =
        s->combined == s->gradients ? s->units : combine_outputs(worker, own, s, channels, penalty);
    sample_rows(b->how, own, s);
    /* Machines differ in the last bits of the units, which must not decide between equal cuts. */
    boosting_step step = {fold,        &b->inputs[fold], s->searched,
                          s->combined, channels,         to_float32(penalty / units.curvature),
                          &own->stream};
    if (job_ok(worker))
        b->how->search(worker, b->how->context, &step, memset(s->shape, 0, b->how->shape_size),
                       s->cells);
    scratch_release(worker, mark);
}

static inline void sum_cells(const workspace *s, size_t rows, size_t outputs) {
    const uint8_t *restrict cells = s->cells;
    const gradient_sum *restrict gradients = s->gradients;
    gradient_sum *restrict sums = s->cell_sums;
    for (size_t i = 0; i < rows; i++)
        for (size_t r = 0; r < outputs; r++)
            sums[cells[i] * outputs + r] += gradients[i * outputs + r];
}

static inline void add_values(const workspace *s, double *restrict scores, size_t rows,
                              size_t outputs) {
    const uint8_t *restrict cells = s->cells;
    const double *restrict values = s->values.at;
    for (size_t i = 0; i < rows; i++)
        for (size_t r = 0; r < outputs; r++)
            scores[i * outputs + r] += values[cells[i] * outputs + r];
}

/* The value of a cell of one or two rows would tell their targets. */
static void empty_small_cells(const boosting *how, const run *own, const workspace *s) {
    uint32_t counts[UINT8_MAX + 1] = {0};
    size_t outputs = own->scores.cols;
    for (size_t i = 0; i < own->first; i++)
        counts[s->cells[i]]++;
    for (size_t i = own->end; i < own->scores.rows; i++)
        counts[s->cells[i]]++;
    for (size_t cell = 0; cell < how->cells; cell++)
        if (counts[cell] < how->least_rows)
            memset(s->cell_sums + cell * outputs, 0, outputs * sizeof *s->cell_sums);
}

/* Fits the cells' values and adds them to the run's scores. The last run also keeps them. */
static void take_step(const booster *b, size_t fold, size_t index, const workspace *s) {
    const boosting *how = b->how;
    dense scores = b->runs[fold].scores;
    size_t outputs = scores.cols, count = how->cells * outputs;
    double penalty = penalty_for(b->on->loss), *values = s->values.at;
    memset(s->cell_sums, 0, count * sizeof *s->cell_sums);
    /* With a constant number of outputs, the compiler unrolls the usual case. */
    outputs == 1 ? sum_cells(s, scores.rows, 1) : sum_cells(s, scores.rows, outputs);
    if (how->least_rows)
        empty_small_cells(how, &b->runs[fold], s);
    for (size_t at = 0; at < count; at++) {
        s->weights.at[at] = s->units.curvature * gradient_curvature(s->cell_sums[at]);
        values[at] =
            s->units.residual * gradient_residual(s->cell_sums[at]) / (s->weights.at[at] + penalty);
    }
    if (b->inputs->directions && how->constrain)
        how->constrain(how->context, s->shape, b->inputs->directions, s->values, s->weights,
                       penalty);
    double largest = 0, limit = b->on->loss->link == LINK_IDENTITY ? INFINITY : MAX_STEP;
    for (size_t at = 0; at < count; at++)
        largest =
            fmax(largest, fabs(values[at] = how->rate * fmax(-limit, fmin(values[at], limit))));
    /* Eight bits are enough, since later partitions make up for the rounding. */
    double step = to_float32(fmax(largest, 1e-30) / INT8_MAX);
    bool kept = fold == b->on->split.validated;
    for (size_t at = 0; at < count; at++) {
        double multiple = rint(values[at] / step);
        values[at] = multiple * step;
        if (kept)
            b->sum.values[index * count + at] = (int8_t)multiple;
    }
    if (kept) {
        b->sum.steps[index] = step;
        memcpy(b->sum.shapes + index * how->shape_size, s->shape, how->shape_size);
    }
    outputs == 1 ? add_values(s, scores.at, scores.rows, 1)
                 : add_values(s, scores.at, scores.rows, outputs);
}

static void advance(job *worker, void *context, size_t task) {
    booster *b = context;
    /* The longest run goes first, so that threads finish together. */
    size_t last = b->on->split.validated, fold = b->shares_cuts ? 0 : last - task;
    const run *own = &b->runs[fold];
    size_t rows = own->scores.rows, outputs = own->scores.cols, cells = b->how->cells,
           words = divide_up(rows, WORD_ROWS);
    workspace s = {.residuals = scratch_uninitialised(worker, rows, outputs, sizeof(double)),
                   .curvatures = scratch_uninitialised(worker, rows, outputs, sizeof(double)),
                   .gradients = scratch_uninitialised(worker, rows, outputs, sizeof(gradient_sum)),
                   .cell_sums = scratch_uninitialised(worker, cells, outputs, sizeof(gradient_sum)),
                   .values = scores_scratch(worker, cells, outputs),
                   .weights = scores_scratch(worker, cells, outputs),
                   .own_rows = scratch_new(worker, words, 1, sizeof(uint64_t)),
                   .searched = scratch_new(worker, words, 1, sizeof(uint64_t)),
                   .cells = scratch_uninitialised(worker, words, WORD_ROWS, 1),
                   .shape = scratch_uninitialised(worker, b->how->shape_size, 1, 1)};
    s.combined =
        outputs > b->how->max_channels
            ? scratch_uninitialised(worker, rows, b->how->max_channels, sizeof(gradient_sum))
            : s.gradients;
    for (size_t i = 0; i < rows && job_ok(worker); i++)
        s.own_rows[i / WORD_ROWS] |= (uint64_t)(i < own->first || i >= own->end) << i % WORD_ROWS;
    for (size_t index = b->done; index < b->done + ROUND_STEPS && job_poll(worker); index++) {
        find_gradients(b, own, &s);
        search(worker, b, fold, &s);
        if (!job_ok(worker))
            return;
        take_step(b, fold, index, &s);
        if (b->shares_cuts) {
            find_gradients(b, &b->runs[last], &s);
            take_step(b, last, index, &s);
        }
    }
}

static double held_out_loss(const booster *b) {
    const folded_targets *on = b->on;
    double loss = 0;
    for (const run *own = b->runs; own < b->runs + on->split.validated; own++)
        for (size_t i = own->judged; i < own->end; i++)
            loss += on->weights[i] * loss_deviance(on->loss, on->targets.cols,
                                                   dense_row(own->scores, i),
                                                   dense_row(on->targets, i));
    return loss;
}

static void keep_scores(const booster *b, dense offsets, dense held_out) {
    for (const run *own = b->runs; own < b->runs + b->on->split.validated; own++)
        for (size_t i = own->judged; i < own->end; i++)
            for (size_t r = 0; r < held_out.cols; r++)
                dense_row(held_out, i)[r] = dense_row(own->scores, i)[r] - dense_row(offsets, i)[r];
}

boosted boosting_solve(job *work, const binned_inputs *inputs, const folded_targets *on,
                       dense offsets, const boosting *how, dense held_out) {
    const folds *split = &on->split;
    size_t rows = on->targets.rows, outputs = on->targets.cols,
           room = round_up(how->max_count, ROUND_STEPS);
    booster b = {inputs, on, how,
                 .shares_cuts = split->validated == 1 && validated_rows(split) <= rows / 8};
    b.sum = (boosted){0, &inputs[b.shares_cuts ? 0 : split->validated],
                      scratch_uninitialised(work, room, how->shape_size, 1),
                      scratch_uninitialised(work, room, how->cells * outputs, 1),
                      scratch_doubles(work, room, 1)};
    scratch_mark mark = scratch_top(work);
    for (size_t f = 0; f <= split->validated && job_ok(work); f++) {
        bool whole = f == split->validated;
        b.runs[f] = (run){whole ? 0 : left_out_from(split, f),
                          whole ? 0 : split->start[f + 1],
                          split->start[f],
                          scores_scratch(work, rows, outputs),
                          {on->seed + (f << 20)}};
        if (job_ok(work))
            dense_assign(b.runs[f].scores, as_is(offsets));
    }
    size_t tasks = b.shares_cuts ? 1 : split->validated + 1;
    double least = job_ok(work) ? held_out_loss(&b) : 0;
    while (b.done < min_size(how->max_count, b.sum.count + b.sum.count / 8 + MIN_PATIENCE) &&
           job_ok(work)) {
        parallel_for(work, tasks,
                     50.0 * ROUND_STEPS * (double)tasks * (double)rows * (double)inputs->count,
                     advance, &b);
        b.done += ROUND_STEPS;
        double loss = held_out_loss(&b);
        if (loss < least && job_ok(work)) {
            least = loss;
            b.sum.count = b.done;
            keep_scores(&b, offsets, held_out);
        }
    }
    scratch_release(work, mark);
    return b.sum;
}
