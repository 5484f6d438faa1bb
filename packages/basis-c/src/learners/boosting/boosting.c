/* Newton boosting (Friedman, 2001) of oblivious trees. Each grid's cuts are searched on a random
 * part of the rows and inputs, and each of its boxes then gets, from all the rows,
 *
 *     rate·Σ ω·residual / (Σ ω·curvature + λ).
 *
 * With several outputs, the search follows one random combination of them. One run leaves out each
 * validated fold, and one has all the rows. They advance together, and the last is cut to the
 * length at which the others' held-out loss was least.
 */
#include "learners/boosting/boosting.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "learners/boosting/monotone_grid.h"

enum {
    ROUND_GRIDS = 10,
    MIN_PATIENCE = 30,
    MAX_SEARCH_ROWS = 1 << 15,
    SHARE_DIGITS = 7,
    MIN_SEARCH_INPUTS = 4,
    MAX_SEARCH_INPUTS = 128
};

/* Keeps a box of a few confident rows from taking a wild step. */
static const double MAX_STEP = 3;

/* Searches on part of the rows and inputs, with noise on their gains, keep the grids from all
 * following the same chance pattern. */
static const double SEARCHED_SHARE = 0.6875, GAIN_NOISE = 0.5;

/* The ridge penalty λ on a box's value, counted in the curvature of the rows. A row's curvature is
 * 1 under the squared error, at most a quarter for two classes, and less again for one of many, so
 * labels get a smaller λ. */
static double penalty_for(const loss_kind *loss) {
    return loss->link == LINK_SOFTMAX ? 1 : loss->link == LINK_LOGIT ? 3 : 5;
}

typedef struct run {
    size_t first, end; /* the rows that it leaves out */
    dense scores;
    random_stream stream;
    size_t judged; /* the first of those that it is judged on */
} run;

typedef struct booster {
    const binned_inputs *inputs;
    const folded_targets *on;
    boosting how;
    size_t *usable, usable_count; /* the inputs that have a border */
    run runs[MAX_FOLDS + 1];
    size_t kept; /* the run whose grids make the result */
    thresholds sum;
    size_t done;
    float draws[2 * MAX_BINS];
} booster;

/* The worth of 1 in a gradient_sum's two halves. */
typedef struct gradient_units {
    double residual, curvature;
} gradient_units;

/* One run's working arrays. Rows that it leaves out have no gradient. */
typedef struct step {
    double *means, *residuals, *curvatures, *signs;
    gradient_sum *gradients; /* per row and output */
    gradient_sum *combined;  /* per row */
    gradient_sum *box_sums;
    dense sums, weights;
    uint64_t *own_rows, *searched;
    size_t *listed;
    uint8_t *boxes;
} step;

static void find_gradients(const booster *b, const run *own, const step *s) {
    const folded_targets *on = b->on;
    size_t outputs = on->targets.cols, firsts[] = {0, own->end},
           ends[] = {own->first, on->targets.rows};
    for (size_t part = 0; part < 2; part++) {
        size_t first = firsts[part], at = first * outputs;
        loss_gradients(on->loss, ends[part] - first, outputs, own->scores.at + at,
                       on->targets.at + at, on->weights + first, s->residuals + at,
                       s->curvatures + at);
    }
}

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

/* One random combination of several outputs. */
static gradient_units combine_gradients(run *own, const step *s, double penalty) {
    size_t rows = own->scores.rows, outputs = own->scores.cols;
    double *residuals = s->means, *curvatures = s->means + rows;
    for (size_t r = 0; r < outputs; r++)
        s->signs[r] = random_normal(&own->stream);
    for (size_t i = 0; i < rows; i++) {
        double residual = 0, curvature = 0;
        for (size_t r = 0; r < outputs && (i < own->first || i >= own->end); r++) {
            residual += s->signs[r] * s->residuals[i * outputs + r];
            curvature += s->curvatures[i * outputs + r];
        }
        residuals[i] = residual;
        curvatures[i] = curvature;
    }
    return round_gradients(residuals, curvatures, rows, penalty, s->combined);
}

/* Taking "or" with a random word for each 1 in a share's binary digits, and "and" for each 0, from
 * the last digit to the first, leaves each bit set with that probability. */
static void sample_rows(run *own, const step *s) {
    size_t rows = own->scores.rows;
    double share = fmin(SEARCHED_SHARE, MAX_SEARCH_ROWS / (double)(rows - (own->end - own->first)));
    unsigned digits = (unsigned)ceil(share * (1 << SHARE_DIGITS) - 0.5);
    for (size_t word = 0; word < divide_up(rows, WORD_ROWS); word++) {
        uint64_t bits = 0;
        for (int digit = 0; digit < SHARE_DIGITS; digit++)
            bits = digits >> digit & 1 ? bits | random_raw(&own->stream)
                   : bits              ? bits & random_raw(&own->stream)
                                       : 0;
        s->searched[word] = bits & s->own_rows[word];
    }
}

static size_t sample_inputs(const booster *b, run *own, size_t *listed) {
    size_t all = b->usable_count;
    size_t count =
        min_size(min_size(all, MAX_SEARCH_INPUTS),
                 max_size(MIN_SEARCH_INPUTS, (size_t)ceil(SEARCHED_SHARE * (double)all)));
    for (size_t c = 0; c < count; c++) {
        size_t other = c + (size_t)random_below(&own->stream, all - c), input = listed[other];
        listed[other] = listed[c];
        listed[c] = input;
    }
    return count;
}

static inline void sum_boxes(const step *s, size_t first, size_t end, size_t outputs) {
    const uint8_t *restrict boxes = s->boxes;
    const gradient_sum *restrict gradients = s->gradients;
    gradient_sum *restrict sums = s->box_sums;
    for (size_t i = first; i < end; i++)
        for (size_t r = 0; r < outputs; r++)
            sums[boxes[i] * outputs + r] += gradients[i * outputs + r];
}

static inline void add_values(const step *s, double *restrict scores, size_t rows, size_t outputs) {
    const uint8_t *restrict boxes = s->boxes;
    const double *restrict values = s->sums.at;
    for (size_t i = 0; i < rows; i++)
        for (size_t r = 0; r < outputs; r++)
            scores[i * outputs + r] += values[boxes[i] * outputs + r];
}

/* Leaves the boxes' values in `sums`, as whole multiples of the step that it returns. */
static double fit_boxes(const booster *b, const run *own, const step *s, const bin_cut *cuts,
                        gradient_units units, double penalty) {
    size_t outputs = s->sums.cols, count = s->sums.rows * outputs;
    size_t firsts[] = {0, own->end}, ends[] = {own->first, own->scores.rows};
    memset(s->box_sums, 0, count * sizeof *s->box_sums);
    for (size_t part = 0; part < 2; part++)
        outputs == 1 ? sum_boxes(s, firsts[part], ends[part], 1)
                     : sum_boxes(s, firsts[part], ends[part], outputs);
    for (size_t at = 0; at < count; at++) {
        s->sums.at[at] = units.residual * gradient_residual(s->box_sums[at]);
        s->weights.at[at] = units.curvature * gradient_curvature(s->box_sums[at]);
    }
    double largest = 0, limit = b->on->loss->link == LINK_IDENTITY ? INFINITY : MAX_STEP;
    for (size_t at = 0; at < count; at++)
        s->sums.at[at] /= s->weights.at[at] + penalty;
    if (b->inputs->directions)
        isotonic_grid(cuts, b->how.depth, b->inputs->directions, s->sums, s->weights, penalty);
    for (size_t at = 0; at < count; at++) {
        double value = fmax(-limit, fmin(s->sums.at[at], limit));
        largest = fmax(largest, fabs(s->sums.at[at] = b->how.rate * value));
    }
    /* Eight bits are enough, since later grids make up for the rounding. */
    double value_step = to_float32(fmax(largest, 1e-30) / INT8_MAX);
    for (size_t at = 0; at < count; at++)
        s->sums.at[at] = rint(s->sums.at[at] / value_step);
    return value_step;
}

static void keep_grid(const booster *b, size_t grid, const bin_cut *cuts, dense values,
                      double value_step) {
    const thresholds *sum = &b->sum;
    size_t count = values.rows * values.cols;
    for (size_t level = 0; level < sum->depth; level++)
        sum->cuts[grid * sum->depth + level] =
            (cut){(uint32_t)cuts[level].input,
                  dense_row(b->inputs->borders, cuts[level].input)[cuts[level].border]};
    for (size_t at = 0; at < count; at++)
        sum->values[grid * count + at] = (int8_t)values.at[at];
    sum->steps[grid] = value_step;
}

static void advance(job *worker, void *context, size_t task) {
    booster *b = context;
    /* The longest run goes first, so that threads finish together. */
    size_t index = b->kept - task;
    run *own = &b->runs[index];
    size_t rows = own->scores.rows, outputs = own->scores.cols, depth = b->how.depth;
    size_t boxes = (size_t)1 << depth, words = divide_up(rows, WORD_ROWS);
    step s = {.means = scratch_doubles(worker, rows, outputs),
              .residuals = scratch_doubles(worker, rows, outputs),
              .curvatures = scratch_doubles(worker, rows, outputs),
              .signs = scratch_doubles(worker, outputs, 1),
              .gradients = scratch_uninitialised(worker, rows, outputs, sizeof(gradient_sum)),
              .box_sums = scratch_uninitialised(worker, boxes, outputs, sizeof(gradient_sum)),
              .sums = scores_scratch(worker, boxes, outputs),
              .weights = scores_scratch(worker, boxes, outputs),
              .own_rows = scratch_new(worker, words, 1, sizeof(uint64_t)),
              .searched = scratch_new(worker, words, 1, sizeof(uint64_t)),
              .listed = scratch_new(worker, b->usable_count, 1, sizeof(size_t)),
              .boxes = scratch_uninitialised(worker, words, WORD_ROWS, 1)};
    s.combined =
        outputs > 1 ? scratch_uninitialised(worker, rows, 1, sizeof(gradient_sum)) : s.gradients;
    if (!job_ok(worker))
        return;
    memcpy(s.listed, b->usable, b->usable_count * sizeof(size_t));
    for (size_t i = 0; i < rows; i++)
        s.own_rows[i / WORD_ROWS] |= (uint64_t)(i < own->first || i >= own->end) << i % WORD_ROWS;
    double penalty = penalty_for(b->on->loss);
    for (size_t grid = b->done; grid < b->done + ROUND_GRIDS && job_poll(worker); grid++) {
        bin_cut cuts[MAX_CUTS];
        find_gradients(b, own, &s);
        gradient_units units =
            round_gradients(s.residuals, s.curvatures, rows * outputs, penalty, s.gradients);
        gradient_units searched = outputs > 1 ? combine_gradients(own, &s, penalty) : units;
        sample_rows(own, &s);
        grid_problem problem = {b->inputs,  s.listed,   sample_inputs(b, own, s.listed), depth,
                                s.combined, s.searched, penalty / searched.curvature,    GAIN_NOISE,
                                b->draws};
        grid_search(worker, &problem, &own->stream, cuts, s.boxes);
        if (!job_ok(worker))
            return;
        double value_step = fit_boxes(b, own, &s, cuts, units, penalty);
        if (index == b->kept)
            keep_grid(b, grid, cuts, s.sums, value_step);
        for (size_t at = 0; at < boxes * outputs; at++)
            s.sums.at[at] *= value_step;
        outputs == 1 ? add_values(&s, own->scores.at, rows, 1)
                     : add_values(&s, own->scores.at, rows, outputs);
    }
}

static double held_out_loss(const booster *b) {
    const folded_targets *on = b->on;
    double loss = 0;
    for (const run *own = b->runs; own < b->runs + on->split.validated; own++)
        for (size_t i = own->judged; i < own->end; i++)
            loss += on->weights[i] * on->loss->deviance(on->targets.cols, dense_row(own->scores, i),
                                                        dense_row(on->targets, i));
    return loss;
}

static void keep_scores(const booster *b, dense held_out) {
    for (const run *own = b->runs; own < b->runs + b->on->split.validated; own++)
        dense_assign(dense_block(held_out, own->judged, 0, own->end - own->judged, held_out.cols),
                     as_is(dense_block(own->scores, own->judged, 0, 0, 0)));
}

static void start_runs(job *work, booster *b, dense offsets) {
    const folds *split = &b->on->split;
    for (size_t f = 0; f <= b->kept && job_ok(work); f++) {
        bool whole = f == split->validated;
        run *own = &b->runs[f];
        *own = (run){whole ? 0 : left_out_from(split, f),
                     whole ? 0 : split->start[f + 1],
                     scores_scratch(work, b->on->targets.rows, b->on->targets.cols),
                     {b->on->seed + (f << 20)},
                     split->start[f]};
        if (job_ok(work))
            dense_assign(own->scores, as_is(offsets));
    }
}

thresholds boosting_solve(job *work, const binned_inputs *inputs, const folded_targets *on,
                          dense offsets, boosting how, dense held_out) {
    scratch_mark mark = scratch_top(work);
    size_t rows = on->targets.rows, outputs = on->targets.cols, best = 0;
    /* Where the only run that validates lacks a tenth of the rows, a second one gains little. */
    bool alone = on->split.validated == 1 && validated_rows(&on->split) <= rows / 8;
    booster b = {
        .inputs = inputs,
        .on = on,
        .how = how,
        .usable = scratch_new(work, inputs->count, 1, sizeof(size_t)),
        .kept = alone ? 0 : on->split.validated,
        .sum = thresholds_new(work, round_up(how.max_grids, ROUND_GRIDS), how.depth, outputs)};
    start_runs(work, &b, offsets);
    if (!job_ok(work))
        return b.sum;
    for (size_t j = 0; j < inputs->count; j++)
        if (inputs->border_counts[j])
            b.usable[b.usable_count++] = j;
    random_stream stream = {~on->seed};
    for (size_t i = 0; i < COUNT_OF(b.draws); i++)
        b.draws[i] = (float)(sqrt(12) * (random_uniform(&stream) - 0.5));
    double least = held_out_loss(&b);
    keep_scores(&b, held_out);
    while (b.usable_count && b.done < min_size(how.max_grids, best + best / 8 + MIN_PATIENCE) &&
           job_ok(work)) {
        parallel_for(work, b.kept + 1,
                     50.0 * ROUND_GRIDS * (double)(b.kept + 1) * (double)rows *
                         (double)inputs->count,
                     advance, &b);
        b.done += ROUND_GRIDS;
        double loss = held_out_loss(&b);
        if (loss < least) {
            least = loss;
            best = b.done;
            keep_scores(&b, held_out);
        }
    }
    b.sum.grids = best;
    scratch_release(work, mark);
    return b.sum;
}
