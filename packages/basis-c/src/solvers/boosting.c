/* Newton boosting (Friedman, 2001) of oblivious trees. Each grid's cuts are searched on a random
 * part of the rows and inputs, and each of its boxes then gets, from all the rows,
 *
 *     rate·Σ ω·residual / (Σ ω·curvature + λ).
 *
 * With several outputs, the search follows one random combination of them. One run leaves out each
 * validated fold, and one has all the rows. They advance together, and the last is cut to the
 * length at which the others' held-out loss was least.
 */
#include "solvers/boosting.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "solvers/isotonic.h"

enum {
    ROUND_GRIDS = 10,
    MIN_PATIENCE = 30,
    MAX_SEARCH_ROWS = 1 << 15,
    MIN_SEARCH_INPUTS = 4,
    MAX_SEARCH_INPUTS = 128
};

/* Keeps a box of a few confident rows from taking a wild step. */
static const double MAX_STEP = 3;

/* Searches on part of the rows and inputs, with noise on their gains, keep the grids from all
 * following the same chance pattern. */
static const double SEARCHED_SHARE = 0.7, GAIN_NOISE = 0.5;

/* λ, in units of curvature, of which a label has less than a number, and each of many classes
 * least. */
static double penalty_for(loss_kind loss) {
    return loss == LOSS_SOFTMAX ? 1 : loss == LOSS_LOGISTIC ? 3 : 5;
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
} booster;

/* One run's working arrays. */
typedef struct step {
    dense residuals, curvatures, sums, weights;
    row_slope *sample;
    size_t *listed;
    uint8_t *boxes;
    double *signs;
} step;

static void find_slopes(const booster *b, const run *own, const step *s) {
    const folded_targets *on = b->on;
    size_t outputs = on->targets.cols;
    for (size_t i = 0; i < on->targets.rows; i++) {
        if (i >= own->first && i < own->end)
            continue;
        double *residuals = dense_row(s->residuals, i), *curvatures = dense_row(s->curvatures, i);
        if (on->loss == LOSS_SQUARED && outputs == 1) {
            *residuals = on->weights[i] * (*dense_row(on->targets, i) - own->scores.at[i]);
            *curvatures = on->weights[i];
            continue;
        }
        loss_slopes(on->loss, outputs, dense_row(own->scores, i), dense_row(on->targets, i),
                    residuals, curvatures);
        for (size_t r = 0; r < outputs; r++) {
            residuals[r] *= on->weights[i];
            curvatures[r] *= on->weights[i];
        }
    }
}

static size_t sample_rows(const booster *b, run *own, const step *s) {
    size_t rows = b->on->targets.rows, outputs = b->on->targets.cols, count = 0;
    double share = fmin(SEARCHED_SHARE, MAX_SEARCH_ROWS / (double)(rows - (own->end - own->first)));
    uint64_t limit = (uint64_t)(share * 0x1p32), bits = random_raw(&own->stream);
    for (size_t r = 0; r < outputs; r++)
        s->signs[r] = outputs > 1 ? random_normal(&own->stream) : 1;
    for (size_t i = 0; i < rows; i++) {
        if (i >= own->first && i < own->end)
            continue;
        double residual = 0, curvature = 0;
        for (size_t r = 0; r < outputs; r++) {
            residual += s->signs[r] * dense_row(s->residuals, i)[r];
            curvature += dense_row(s->curvatures, i)[r];
        }
        bits = bits * 6364136223846793005u + 1442695040888963407u;
        s->sample[count] = (row_slope){(uint32_t)i, (float)residual, (float)curvature};
        count += bits >> 32 < limit;
    }
    return count;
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

static void find_boxes(const binned_inputs *inputs, const bin_cut *cuts, size_t depth,
                       uint8_t *restrict boxes) {
    size_t rows = inputs->rows;
    memset(boxes, 0, rows);
    for (size_t level = 0; level < depth; level++) {
        const uint8_t *restrict bins = inputs->bins + cuts[level].input * rows;
        uint8_t border = (uint8_t)cuts[level].border, bit = (uint8_t)(1 << level);
        for (size_t i = 0; i < rows; i++)
            boxes[i] |= bins[i] > border ? bit : 0;
    }
}

/* Leaves the boxes' values in `sums`, as whole multiples of the step that it returns. */
static double fit_boxes(const booster *b, const step *s, const bin_cut *cuts, double penalty) {
    size_t outputs = s->sums.cols, count = s->sums.rows * outputs;
    dense_clear(s->sums);
    dense_clear(s->weights);
    for (size_t i = 0; i < s->residuals.rows; i++)
        for (size_t r = 0; r < outputs; r++) {
            dense_row(s->sums, s->boxes[i])[r] += dense_row(s->residuals, i)[r];
            dense_row(s->weights, s->boxes[i])[r] += dense_row(s->curvatures, i)[r];
        }
    double largest = 0, limit = b->on->loss == LOSS_SQUARED ? INFINITY : MAX_STEP;
    for (size_t at = 0; at < count; at++)
        s->sums.at[at] /= s->weights.at[at] + penalty;
    if (b->inputs->directions)
        isotonic_grid(cuts, b->how.depth, b->inputs->directions, s->sums, s->weights, penalty);
    for (size_t at = 0; at < count; at++) {
        double value = fmax(-limit, fmin(s->sums.at[at], limit));
        largest = fmax(largest, fabs(s->sums.at[at] = b->how.rate * value));
    }
    double value_step = int16_step(fmax(largest, 1e-30));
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
        sum->values[grid * count + at] = (int16_t)values.at[at];
    sum->steps[grid] = value_step;
}

static dense packed_scratch(job *work, size_t rows, size_t cols) {
    return dense_of(scratch_doubles(work, rows, cols), rows, cols);
}

static void advance(job *worker, void *context, size_t index) {
    booster *b = context;
    run *own = &b->runs[index];
    size_t rows = own->scores.rows, outputs = own->scores.cols, depth = b->how.depth;
    step s = {packed_scratch(worker, rows, outputs),
              packed_scratch(worker, rows, outputs),
              packed_scratch(worker, (size_t)1 << depth, outputs),
              packed_scratch(worker, (size_t)1 << depth, outputs),
              scratch_uninitialised(worker, rows + 1, 1, sizeof(row_slope)),
              scratch_new(worker, b->usable_count, 1, sizeof(size_t)),
              scratch_uninitialised(worker, rows, 1, 1),
              scratch_doubles(worker, outputs, 1)};
    if (!job_ok(worker))
        return;
    memcpy(s.listed, b->usable, b->usable_count * sizeof(size_t));
    double penalty = penalty_for(b->on->loss);
    for (size_t grid = b->done; grid < b->done + ROUND_GRIDS && job_poll(worker); grid++) {
        bin_cut cuts[MAX_CUTS];
        find_slopes(b, own, &s);
        size_t sampled = sample_rows(b, own, &s), listed = sample_inputs(b, own, s.listed);
        grid_search(worker, b->inputs, s.listed, listed, s.sample, sampled, penalty, depth,
                    GAIN_NOISE, &own->stream, cuts);
        if (!job_ok(worker))
            return;
        find_boxes(b->inputs, cuts, depth, s.boxes);
        double value_step = fit_boxes(b, &s, cuts, penalty);
        for (size_t i = 0; i < rows; i++)
            for (size_t r = 0; r < outputs; r++)
                dense_row(own->scores, i)[r] += value_step * dense_row(s.sums, s.boxes[i])[r];
        if (index == b->kept)
            keep_grid(b, grid, cuts, s.sums, value_step);
    }
}

static double held_out_loss(const booster *b) {
    const folded_targets *on = b->on;
    double loss = 0;
    for (const run *own = b->runs; own < b->runs + on->split.validated; own++)
        for (size_t i = own->judged; i < own->end; i++)
            loss +=
                on->weights[i] * loss_value(on->loss, on->targets.cols, dense_row(own->scores, i),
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
                     packed_scratch(work, b->on->targets.rows, b->on->targets.cols),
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
