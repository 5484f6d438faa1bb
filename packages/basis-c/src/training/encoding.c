/* A level with weight W and target sum S is placed at S/(W + λ), for centred targets. λ is the
 * variance within levels over that between them, by the method of moments.
 */
#include "training/encoding.h"

#include <string.h>

/* A level's count says something of its own only among many. */
enum { MAX_MEANS = 3, MIN_COUNTED_LEVELS = 16 };

static const double LEAST_SHRINKAGE = 0.5, MAX_SHRINKAGE = 100;

typedef struct builder {
    job *work;
    const training_set *w;
    encoding made;
    size_t used, owner;
    size_t *outputs, means; /* those whose means place the levels */
} builder;

static size_t indicator_count(const training_variable *of) {
    /* Levels that occur once are unknown, and look like gaps. */
    return of->levels > MAX_INDICATORS ? 0 : of->levels - (of->levels == 2 && !of->gaps);
}

static size_t coordinate_count(const training_variable *of, size_t means) {
    if (of->factors) /* a slope's level and number have their own coordinates */
        return 0;
    if (!of->levels)
        return (size_t)(of->distinct_count > 1) + of->gaps;
    return indicator_count(of) ? indicator_count(of) : means + (of->levels >= MIN_COUNTED_LEVELS);
}

static coordinate *next_axis(builder *b, coordinate_kind kind) {
    const training_variable *of = &b->w->variables[b->owner];
    /* A flag for gaps is the same for every number, and so is free. */
    if (b->made.directions && kind == COORDINATE_VALUE)
        b->made.directions[b->used] = of->direction;
    coordinate *axis = &b->made.axes.each[b->used++];
    *axis = (coordinate){.of = variable_copy(b->work, &of->of), .kind = kind};
    return axis;
}

/* Fills the latest coordinate's column from the variable's values. */
static void fill_points(const builder *b) {
    coordinate axis = b->made.axes.each[b->used - 1];

    for (size_t i = 0; i < b->made.points.rows; i++)
        dense_row(b->made.points, i)[b->used - 1] =
            coordinate_of_value(&axis, b->w->variables[b->owner].values[i]);
}

static void add_number(builder *b, const training_variable *of) {
    if (of->distinct_count > 1) {
        coordinate *axis = next_axis(b, COORDINATE_VALUE);
        axis->low = of->low - variable_margin(of);
        axis->high = of->high + variable_margin(of);
        axis->fill = of->median;
        fill_points(b);
    }
    if (of->gaps) {
        next_axis(b, COORDINATE_GAP);
        fill_points(b);
    }
}

static void add_indicators(builder *b, const training_variable *of) {
    for (size_t level = 0; level < indicator_count(of); level++) {
        coordinate *axis = next_axis(b, COORDINATE_INDICATOR);
        axis->low = (double)level;
        for (size_t i = 0; i < of->distinct_count && !of->gaps; i++)
            axis->fill += of->distinct[i].value == axis->low ? of->distinct[i].weight : 0;
        fill_points(b);
    }
}

typedef struct level_sums {
    double weight, sum;
} level_sums;

static void sum_levels(const builder *b, size_t output, double mean, size_t first, size_t end,
                       double sign, level_sums *sums) {
    const folded_targets *on = &b->w->on;
    const double *values = b->w->variables[b->owner].values;
    for (size_t i = first; i < end; i++)
        if (!isnan(values[i])) {
            level_sums *level = &sums[(size_t)values[i]];
            level->weight += sign * on->weights[i];
            level->sum += sign * on->weights[i] * (dense_row(on->targets, i)[output] - mean);
        }
}

static double shrinkage(const level_sums *sums, size_t levels, double variance) {
    double between = 0, weight = 0, present = 0;
    for (const level_sums *level = sums; level < sums + levels; level++)
        if (level->weight > 0) {
            between += level->sum * level->sum / level->weight;
            weight += level->weight;
            present++;
        }
    double spread = fmax((between - present * variance) / fmax(weight - present, 1), 1e-12);
    return fmax(LEAST_SHRINKAGE, fmin((variance - spread) / spread, MAX_SHRINKAGE));
}

/* Places every row without the targets of the rows from `first` to `end`, which are whole folds.
 * `table`, unless NULL, gets each level's place. */
static void place_rows(job *work, const builder *b, size_t output, size_t first, size_t end,
                       float *places, float *table) {
    const folded_targets *on = &b->w->on;
    const training_variable *of = &b->w->variables[b->owner];
    size_t rows = on->targets.rows;
    level_sums *sums = scratch_new(work, of->levels, 1, sizeof *sums);
    if (!job_ok(work))
        return;
    double weight = 0, mean = 0, variance = 0;
    for (size_t i = 0; i < rows; i++) {
        double target = dense_row(on->targets, i)[output],
               own = i < first || i >= end ? on->weights[i] : 0;
        weight += own;
        mean += own * target;
        variance += own * target * target;
    }
    mean /= weight;
    sum_levels(b, output, mean, 0, first, 1, sums);
    sum_levels(b, output, mean, end, rows, 1, sums);
    double extra = shrinkage(sums, of->levels, variance / weight - mean * mean);
    for (size_t level = 0; level < of->levels && table; level++)
        table[level] = (float)(sums[level].sum / (sums[level].weight + extra));
    for (size_t f = 0; f < on->split.count; f++) {
        size_t from = on->split.start[f], to = on->split.start[f + 1],
               summed = from < first || from >= end ? to : from;
        sum_levels(b, output, mean, from, summed, -1, sums);
        for (size_t i = from; i < to; i++) {
            level_sums level = isnan(of->values[i]) ? (level_sums){0} : sums[(size_t)of->values[i]];
            places[i] = level.weight > 1e-9 ? (float)(level.sum / (level.weight + extra)) : 0;
        }
        sum_levels(b, output, mean, from, summed, 1, sums);
    }
}

static void add_means(job *work, builder *b, const training_variable *of, size_t output) {
    const folds *split = &b->w->on.split;
    size_t rows = b->made.points.rows, j = b->used;
    coordinate *axis = next_axis(b, COORDINATE_TABLE);
    axis->table = memory_new(work, axis->levels = of->levels, 1, sizeof *axis->table);
    b->made.by_fold[j] = scratch_new(work, split->validated, rows, sizeof(float));
    scratch_mark mark = scratch_top(work);
    float *places = scratch_new(work, rows, 1, sizeof *places);
    place_rows(work, b, output, 0, 0, places, axis->table);
    for (size_t i = 0; i < rows && job_ok(work); i++)
        dense_row(b->made.points, i)[j] = places[i];
    for (size_t f = 0; f < split->validated && job_ok(work); f++)
        place_rows(work, b, output, left_out_from(split, f), split->start[f + 1],
                   b->made.by_fold[j] + f * rows, NULL);
    scratch_release(work, mark);
}

/* How common a level is. A training row does not count itself, as a new one would not. */
static void add_counts(job *work, builder *b, const training_variable *of) {
    coordinate *axis = next_axis(b, COORDINATE_TABLE);
    float *counts = axis->table = memory_new(work, axis->levels = of->levels, 1, sizeof *counts);
    if (!counts)
        return;
    for (size_t i = 0; i < b->made.points.rows; i++)
        if (!isnan(of->values[i]))
            counts[(size_t)of->values[i]]++;
    for (size_t level = 0; level < of->levels; level++)
        counts[level] = (float)log(fmax(counts[level], 1));
    fill_points(b);
}

/* The outputs that vary most: the commonest classes. */
static void choose_outputs(const folded_targets *on, size_t *chosen, size_t count) {
    for (size_t r = 0, filled = 0; r < on->targets.cols; r++) {
        size_t at = filled < count ? filled++ : count;
        for (; at > 0 && on->base[chosen[at - 1]] < on->base[r]; at--)
            if (at < count)
                chosen[at] = chosen[at - 1];
        if (at < count)
            chosen[at] = r;
    }
}

encoding encoding_new(job *work, const training_set *w) {
    size_t means = min_size(w->on.targets.cols, MAX_MEANS), count = 0, rows = w->rows.rows;
    for (size_t v = 0; v < w->count; v++)
        count += coordinate_count(&w->variables[v], means);
    builder b = {.work = work,
                 .w = w,
                 .made = {coordinates_new(work, count),
                          dense_of(scratch_doubles(work, rows, count), rows, count),
                          w->rows.directions ? scratch_new(work, count, 1, sizeof(int)) : NULL,
                          scratch_new(work, count, 1, sizeof(float *))},
                 .outputs = scratch_new(work, means, 1, sizeof(size_t))};
    if (job_ok(work))
        choose_outputs(&w->on, b.outputs, means);
    for (; b.owner < w->count && job_poll(work); b.owner++) {
        const training_variable *of = &w->variables[b.owner];
        if (of->factors)
            continue;
        if (!of->levels)
            add_number(&b, of);
        else if (indicator_count(of))
            add_indicators(&b, of);
        else
            for (size_t m = 0; m < coordinate_count(of, means); m++)
                m < means ? add_means(work, &b, of, b.outputs[m]) : add_counts(work, &b, of);
    }
    return b.made;
}

typedef struct fold_encoder {
    row_encoder encoder;
    const encoding *space;
    const folds *split;
    size_t fold;
    const size_t *chosen;
} fold_encoder;

static double fold_cell(const row_encoder *encoder, const dataset *rows, size_t row, size_t j) {
    const fold_encoder *own = (const fold_encoder *)encoder;
    return encoding_at(own->space, own->split, own->fold, dataset_source_row(rows, row),
                       own->chosen ? own->chosen[j] : j);
}

static void fold_row(const row_encoder *encoder, const dataset *rows, size_t row, double *inputs) {
    for (size_t j = 0; j < encoder->width; j++)
        inputs[j] = fold_cell(encoder, rows, row, j);
}

const row_encoder *encoding_view(job *work, const encoding *space, const folds *split, size_t fold,
                                 const size_t *chosen, size_t count) {
    fold_encoder *made = scratch_new(work, 1, 1, sizeof *made);
    if (made)
        *made = (fold_encoder){{count, fold_row, fold_cell}, space, split, fold, chosen};
    return (const row_encoder *)made;
}
