#include "learners/effects/design.h"

#include <string.h>

#include "base/parallel.h"
#include "base/random.h"

enum {
    COARSE_COSINES = 2,
    /* Factoring costs the cube of the features, so a column with more levels is solved apart. */
    MAX_DENSE_LEVELS = 64,
    DENSE_LEVEL_BUDGET = 512,
    TILE_ROWS = 240,
};

/* A scattered addition, in the operations that a matrix product does in that time. */
static const double PAIR_FLOPS = 150;

static void place_rows(job *work, design_term *part, const double *values, size_t rows,
                       const double *weights) {
    part->slots = scratch_uninitialised(work, rows, 1, sizeof *part->slots);
    part->masses = scratch_doubles(work, part->shape->slots, 1);
    scratch_mark mark = scratch_top(work);
    part->fractions = scratch_uninitialised(work, rows, 1, sizeof *part->fractions);
    if (!job_ok(work))
        return;
    bool between = false;
    double total = 0;
    for (size_t i = 0; i < rows; i++) {
        term_place at = term_find(part->shape, values[i]);
        part->slots[i] = at.slot;
        part->fractions[i] = (float)at.fraction;
        between |= at.fraction != 0;
        total += weights[i];
    }
    if (!between) {
        scratch_release(work, mark);
        part->fractions = NULL;
    }
    design_sum(part, rows, weights, part->masses);
    for (size_t s = 0; s < part->shape->slots; s++)
        part->masses[s] /= total;
}

/* Gives a feature a mean of 0 over the knots, and leaves it 0 at a gap. */
static void centre_feature(const design_term *part, size_t feature) {
    size_t knots = part->shape->slots - 1;
    double mean = 0, mass = 0;
    for (size_t k = 0; k < knots; k++) {
        mean += part->masses[k] * dense_row(part->basis, k)[feature];
        mass += part->masses[k];
    }
    for (size_t k = 0; k < knots; k++)
        dense_row(part->basis, k)[feature] -= mass > 0 ? mean / mass : 0;
}

static void fill_slope(const design_term *part, size_t rows, const double *weights) {
    const double *knots = part->shape->knots;
    size_t count = part->shape->slots - 1, step = part->basis.step;
    double *slope = part->basis.at, squares = 0, total = 0;
    for (size_t k = 0; k < count; k++)
        slope[k * step] = (knots[k] - knots[0]) / (knots[count - 1] - knots[0]);
    centre_feature(part, 0);
    for (size_t i = 0; i < rows; i++) {
        const double *at = slope + part->slots[i] * step;
        double fraction = part->fractions ? part->fractions[i] : 0;
        double value = fraction != 0 ? at[0] + fraction * (at[step] - at[0]) : at[0];
        squares += weights[i] * value * value;
        total += weights[i];
    }
    for (size_t k = 0; k < count && squares > 0; k++)
        slope[k * step] /= sqrt(squares / total);
}

static void add_prior(design *d, size_t t, size_t first, size_t count, prior_family family) {
    if (count)
        d->priors[d->prior_count++] = (shared_prior){t, first, count, family};
}

/* With amplitudes of 1/m, the cosines add up to a random walk along the ranks. The outer knots lie
 * beyond the rows, where only the slope goes on. */
static void add_curve(job *work, design *d, size_t t, const double *weights) {
    design_term *part = &d->terms[t];
    size_t knots = part->shape->slots - 1, inner = knots - 2, cosines = inner > 2 ? inner - 1 : 0;
    bool gaps = part->masses[knots] > 0;
    part->features = 1 + cosines + gaps;
    part->basis = dense_scratch(work, knots + 1, part->features);
    if (!job_ok(work))
        return;
    fill_slope(part, d->rows, weights);
    for (size_t m = 1; m <= cosines; m++) {
        for (size_t k = 0; k < knots; k++) {
            double rank = (double)(min_size(max_size(k, 1), inner) - 1) / (double)(inner - 1);
            dense_row(part->basis, k)[m] = cos(PI * (double)m * rank) / (double)m;
        }
        centre_feature(part, m);
    }
    if (gaps)
        dense_row(part->basis, knots)[1 + cosines] = 1;
    size_t coarse = min_size(cosines, COARSE_COSINES), first = part->first_feature;
    add_prior(d, t, first, 1, FAMILY_SLOPE);
    add_prior(d, t, first + 1, coarse, FAMILY_COARSE);
    add_prior(d, t, first + 1 + coarse, cosines - coarse, FAMILY_FINE);
    add_prior(d, t, first + 1 + cosines, gaps, FAMILY_LEVELS);
}

/* The most levels that a dense term may have, so that all of theirs stay within the budget. */
static size_t dense_level_limit(const effect_sum *shape) {
    for (size_t limit = MAX_DENSE_LEVELS;; limit /= 2) {
        size_t total = 0;
        for (const effect *part = shape->terms; part < shape->terms + shape->count; part++)
            total += !part->knots && part->slots - 1 <= limit ? part->slots - 1 : 0;
        if (total <= DENSE_LEVEL_BUDGET)
            return limit;
    }
}

design design_new(job *work, const effect_sum *shape, const training_variable *variables,
                  size_t rows, const double *weights) {
    design d = {.rows = rows,
                .count = shape->count,
                .terms = scratch_new(work, shape->count, 1, sizeof(design_term)),
                .features = 1,
                .slots = 1,
                .priors = scratch_new(work, shape->count, FAMILIES, sizeof(shared_prior))};
    size_t limit = dense_level_limit(shape);
    for (int sparse = 0; sparse < 2; sparse++) {
        d.dense_slots = d.slots;
        for (size_t t = 0; t < d.count && job_poll(work); t++) {
            const effect *of = &shape->terms[t];
            if (sparse != (!of->knots && (of->slots - 1 > limit || variables[t].factors)))
                continue;
            design_term *part = &d.terms[t];
            *part = (design_term){
                .shape = of, .sparse = sparse, .first_slot = d.slots, .first_feature = d.features};
            place_rows(work, part, variables[t].values, rows, weights);
            part->factors = variables[t].factors;
            if (of->knots && job_ok(work)) {
                add_curve(work, &d, t, weights);
            } else {
                part->features = sparse ? 0 : of->slots - 1;
                add_prior(&d, t, sparse ? d.slots : d.features, of->slots - 1,
                          of->of.pair ? FAMILY_PAIRS : FAMILY_LEVELS);
            }
            d.slots += of->slots;
            d.features += part->features;
        }
    }
    return d;
}

void design_sum(const design_term *part, size_t rows, const double *by_row, double *by_slot) {
    for (size_t i = 0; i < rows && !part->fractions; i++)
        by_slot[part->slots[i]] += part->factors ? part->factors[i] * by_row[i] : by_row[i];
    for (size_t i = 0; i < rows && part->fractions; i++) {
        double upper = part->fractions[i] * by_row[i];
        by_slot[part->slots[i]] += by_row[i] - upper;
        by_slot[part->slots[i] + (upper != 0)] += upper;
    }
}

void design_sum_squares(const design_term *part, size_t rows, const double *by_row,
                        double *by_slot) {
    for (size_t i = 0; i < rows; i++)
        by_slot[part->slots[i]] +=
            part->factors ? part->factors[i] * part->factors[i] * by_row[i] : by_row[i];
}

void design_add_term(const design_term *part, size_t rows, const double *by_slot, double factor,
                     double *by_row) {
    for (size_t i = 0; i < rows && !part->fractions; i++)
        by_row[i] += (part->factors ? factor * part->factors[i] : factor) * by_slot[part->slots[i]];
    for (size_t i = 0; i < rows && part->fractions; i++) {
        const double *at = by_slot + part->slots[i], fraction = part->fractions[i];
        by_row[i] += factor * (at[0] + fraction * (at[fraction != 0] - at[0]));
    }
}

/* For the terms from `first` on. Rows of `by_feature` start zeroed. */
static void add_features(const design *d, const design_term *first, dense by_slot,
                         dense by_feature) {
    dense_assign(dense_block(by_feature, 0, 0, by_feature.rows, 1), as_is(by_slot));
    for (const design_term *part = first; part < d->terms + d->count; part++) {
        strided from = as_is(dense_block(by_slot, 0, part->first_slot, 0, 0));
        dense to = dense_block(by_feature, 0, part->first_feature, by_slot.rows, part->features);
        if (part->basis.at)
            kernels_f64()->multiply(from, part->basis.at, part->basis.step, part->basis.rows,
                                    to.rows, to.cols, 1, to.at, to.step);
        else
            dense_assign(to, from);
    }
}

void design_to_features(const design *d, const double *by_slot, double *by_feature) {
    memset(by_feature, 0, d->features * sizeof *by_feature);
    add_features(d, d->terms, dense_of((double *)by_slot, 1, d->slots),
                 dense_of(by_feature, 1, d->features));
}

void design_to_slots(const design *d, const double *by_feature, double *by_slot) {
    memset(by_slot, 0, d->dense_slots * sizeof *by_slot);
    by_slot[0] = by_feature[0];
    for (const design_term *part = d->terms; part < d->terms + d->count; part++) {
        const double *from = by_feature + part->first_feature;
        if (!part->basis.at)
            memcpy(by_slot + part->first_slot, from, part->features * sizeof *from);
        for (size_t s = 0; s < part->basis.rows; s++)
            by_slot[part->first_slot + s] =
                kernels_f64()->dot(dense_row(part->basis, s), from, part->features);
    }
}

typedef struct pair_sums {
    const design *d;
    const double *weights;
    size_t first, end;
    dense gram;
} pair_sums;

/* The weight that the rows give to each pair of slots. It needs a spare row and column. */
static void sum_pair(const pair_sums *all, const design_term *a, const design_term *b,
                     dense table) {
    const uint32_t *rows = a->slots, *cols = b->slots;
    const double *weights = all->weights;
    size_t step = table.step;
    if (!a->fractions && !b->fractions) {
        for (size_t i = all->first; i < all->end; i++)
            table.at[rows[i] * step + cols[i]] += weights[i];
    } else if (a->fractions && b->fractions) {
        for (size_t i = all->first; i < all->end; i++) {
            double *at = table.at + rows[i] * step + cols[i], fraction = b->fractions[i];
            double upper = weights[i] * a->fractions[i], lower = weights[i] - upper;
            at[0] += lower * (1 - fraction);
            at[1] += lower * fraction;
            at[step] += upper * (1 - fraction);
            at[step + 1] += upper * fraction;
        }
    } else {
        const float *fractions = a->fractions ? a->fractions : b->fractions;
        size_t next = a->fractions ? step : 1;
        for (size_t i = all->first; i < all->end; i++) {
            double *at = table.at + rows[i] * step + cols[i], upper = weights[i] * fractions[i];
            at[0] += weights[i] - upper;
            at[next] += upper;
        }
    }
}

/* One term's rows of the Gram matrix: its sums with each slot, then the basis on both sides. */
static void sum_term(job *worker, void *context, size_t t) {
    const pair_sums *all = context;
    const design *d = all->d;
    const design_term *a = &d->terms[t];
    if (a->sparse)
        return;
    size_t slots = a->shape->slots;
    dense table = dense_scratch(worker, slots + 1, d->dense_slots + 1);
    dense turned = a->basis.at ? dense_scratch(worker, a->features, d->dense_slots) : table;
    if (!job_ok(worker))
        return;
    for (const design_term *b = a; b < d->terms + d->count; b++)
        if (!b->sparse)
            sum_pair(all, a, b, dense_block(table, 0, b->first_slot, slots, b->shape->slots));
    for (size_t s = 0; s < slots; s++)
        for (size_t own = 0; own < slots; own++)
            dense_row(table, s)[0] += dense_row(table, s)[a->first_slot + own];
    if (a->basis.at)
        kernels_f64()->multiply(transposed(a->basis), table.at, table.step, slots, a->features,
                                d->dense_slots, 1, turned.at, turned.step);
    dense rows = dense_block(all->gram, a->first_feature, 0, a->features, d->features);
    dense_clear(rows);
    add_features(d, a, dense_block(turned, 0, 0, a->features, d->dense_slots), rows);
    for (size_t f = 0; f < a->features; f++)
        all->gram.at[a->first_feature + f] = dense_row(rows, f)[0];
}

void design_gram_by_pairs(job *work, const design *d, const double *weights, size_t first,
                          size_t end, dense gram) {
    gram.at[0] = 0;
    for (size_t i = first; i < end; i++)
        gram.at[0] += weights[i];
    parallel_for(work, d->count, PAIR_FLOPS / 2 * pow((double)d->count, 2) * (double)(end - first),
                 sum_term, &(pair_sums){d, weights, first, end, gram});
}

static void fill_row(const design *d, size_t row, double factor, double *features) {
    memset(features, 0, d->features * sizeof *features);
    features[0] = factor;
    for (const design_term *part = d->terms; part < d->terms + d->count; part++) {
        size_t slot = part->slots[row];
        double *to = features + part->first_feature;
        if (!part->basis.at) {
            if (slot < part->features)
                to[slot] = factor;
            continue;
        }
        double fraction = part->fractions ? part->fractions[row] : 0;
        const double *low = dense_row(part->basis, slot);
        const double *high = dense_row(part->basis, slot + (fraction != 0));
        for (size_t f = 0; f < part->features; f++)
            to[f] = factor * (low[f] + fraction * (high[f] - low[f]));
    }
}

void design_gram_by_tiles(job *work, const design *d, const double *weights, size_t first,
                          size_t end, dense gram) {
    scratch_mark mark = scratch_top(work);
    dense tile = dense_scratch(work, TILE_ROWS, d->features);
    dense_clear(gram);
    for (size_t row = first; row < end && job_poll(work); row += TILE_ROWS) {
        size_t count = min_size(TILE_ROWS, end - row);
        for (size_t i = 0; i < count; i++)
            fill_row(d, row + i, sqrt(weights[row + i]), dense_row(tile, i));
        dense_multiply_upper(work, gram, 1, transposed(tile), as_is(tile), count);
    }
    scratch_release(work, mark);
}

void design_gram(job *work, const design *d, const double *weights, size_t first, size_t end,
                 dense gram) {
    bool pairs = PAIR_FLOPS / 2 * pow((double)d->count, 2) < pow((double)d->features, 2);
    if (job_ok(work))
        (pairs ? design_gram_by_pairs : design_gram_by_tiles)(work, d, weights, first, end, gram);
}
