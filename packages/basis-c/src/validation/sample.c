/* Priority sampling (Duffield, Lund and Thorup, 2007): keep the rows with the largest ω·r/U, where
 * U is uniform and r favours rare rows. With τ the largest priority left out, a kept row stands
 * for the weight max(ω, τ/r). One pass, in memory that follows the sample alone.
 */
#include "validation/sample.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"
#include "data/rarity.h"

enum { MIN_ROWS_TO_HOLD_OUT = 20, MAX_DRAWN = 1 << 15, DOMINANT_ROWS = 25 };

/* Rows that weigh less than this share of the sample's typical row are left out of it. */
static const double NEGLIGIBLE_WEIGHT = 1e-4;
/* The share of the sample that tuning may not see, as in five-fold validation. */
static const double LEAST_HELD_OUT = 0.2;
/* The part of the sample that a rare level, or a sparse column's exceptions, should make up. */
static const double EXCEPTION_SHARE = 0.01;

typedef struct drawn_row {
    double priority, rarity;
    size_t row;
} drawn_row;

static int by_priority(const void *first, const void *second) {
    const drawn_row *a = first, *b = second;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* The root puts the classes of a sample halfway between their true shares and equal ones. */
static double *class_rarities(job *work, const dataset *rows) {
    double *by_class = scratch_doubles(work, rows->outputs, 1), total = 0;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        by_class[dataset_class(rows, row)] += dataset_weight(rows, row);
        total += dataset_weight(rows, row);
    }
    for (size_t c = 0; c < rows->outputs && job_ok(work); c++)
        by_class[c] = sqrt(total / by_class[c]);
    return by_class;
}

/* `best` has room for twice `wanted`, and one more. Returns the threshold τ. */
static double keep_best(job *work, const dataset *rows, const rarities *rare, double seed,
                        size_t wanted, drawn_row *best) {
    /* A stream apart from the one that draws the map. */
    random_stream stream = {(uint64_t)seed ^ 0x5851F42D4C957F2Du};
    const double *by_class = rows->classes ? class_rarities(work, rows) : NULL;
    double threshold = 0;
    size_t count = 0;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        double rarity =
            fmax(rarity_of(rare, rows, row), by_class ? by_class[dataset_class(rows, row)] : 1);
        double priority = dataset_weight(rows, row) * rarity / random_uniform(&stream);
        if (priority >= threshold)
            best[count++] = (drawn_row){priority, rarity, row};
        if (count <= 2 * wanted && row + 1 < rows->rows)
            continue;
        qsort(best, count, sizeof *best, by_priority);
        threshold = count > wanted ? best[wanted].priority : threshold;
        count = min_size(count, wanted);
    }
    return threshold;
}

/* Lowers the largest weights until none is more than a small part of the total. Returns the mean.
 */
static double limit_weights(double *weights, size_t count) {
    double dominant = fmin(DOMINANT_ROWS, fmax(1, (double)count / 4)), limit = INFINITY, total = 0;
    for (size_t capped = 0, before = SIZE_MAX; capped != before && (double)capped < dominant;) {
        double rest = 0;
        for (size_t i = 0; i < count; i++)
            rest += weights[i] > limit ? 0 : weights[i];
        limit = fmin(limit, rest / (dominant - (double)capped));
        before = capped;
        capped = 0;
        for (size_t i = 0; i < count; i++)
            capped += weights[i] > limit;
    }
    for (size_t i = 0; i < count; i++)
        total += weights[i] = fmin(weights[i], limit);
    return total / (double)count;
}

static size_t drop_negligible(const dataset *rows, drawn_row *best, size_t count, double *spare) {
    for (size_t i = 0; i < count; i++)
        spare[i] = dataset_weight(rows, best[i].row) * best[i].rarity;
    double typical = limit_weights(spare, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (spare[i] >= NEGLIGIBLE_WEIGHT * typical)
            best[kept++] = best[i];
    return kept;
}

/* Holds out the same share of every class, never its first row. Returns the number seen. */
static size_t split(job *work, const dataset *rows, const drawn_row *best, size_t count,
                    double held_share, drawn_row *ordered) {
    double *owed = scratch_doubles(work, rows->classes ? rows->outputs : 1, 1);
    size_t seen = 0, held_from = count;
    for (size_t i = 0; i < count && owed; i++) {
        double *debt = &owed[rows->classes ? dataset_class(rows, best[i].row) : 0];
        bool held = (*debt += held_share) >= 1 - 1e-9;
        *debt -= held;
        ordered[held ? --held_from : seen++] = best[i];
    }
    return seen;
}

sample sample_draw(job *work, const dataset *rows, double seed, size_t max_seen,
                   size_t max_held_out) {
    size_t count = min_size(rows->rows, max_seen + max_held_out);
    size_t with_pool = max_seen > 0 ? min_size(rows->rows, max_size(count, MAX_DRAWN)) : count;
    drawn_row *best = scratch_new(work, 2 * with_pool + 1, 1, sizeof *best), *ordered = best;
    size_t *chosen = scratch_new(work, with_pool, 1, sizeof *chosen);
    sample drawn = {.trust = scratch_doubles(work, count, 1),
                    .shares = scratch_doubles(work, count, 1)};
    /* A range is one stratum here, or the tails would have more say in tuning than in the fit. */
    rarities rare = max_seen > 0 ? rarities_new(work, rows, 1, EXCEPTION_SHARE) : (rarities){0};
    double threshold = keep_best(work, rows, &rare, seed, with_pool, best);
    double *spare = scratch_doubles(work, with_pool, 1);
    if (!spare)
        return drawn;
    with_pool = drop_negligible(rows, best, with_pool, spare);
    count = min_size(count, with_pool);
    if (count < with_pool)
        threshold = best[count].priority;
    if (max_seen > 0) {
        double held = count < MIN_ROWS_TO_HOLD_OUT ? 0 : LEAST_HELD_OUT;
        ordered = best + with_pool;
        drawn.seen = split(work, rows, best, count,
                           fmax(held, 1 - (double)max_seen / (double)count), ordered);
    }
    for (size_t i = 0; i < count && job_ok(work); i++) {
        chosen[i] = ordered[i].row;
        drawn.trust[i] = dataset_weight(rows, chosen[i]);
        drawn.shares[i] = fmax(drawn.trust[i], threshold / ordered[i].rarity);
    }
    drawn.typical_weight = limit_weights(drawn.trust, count);
    double total_share = limit_weights(drawn.shares, count) * (double)count;
    for (size_t i = 0; i < count; i++) {
        drawn.trust[i] /= drawn.typical_weight;
        drawn.shares[i] /= total_share;
    }
    drawn.rows = dataset_subset(work, rows, chosen, count, NULL);
    for (size_t i = count; i < with_pool; i++)
        chosen[drawn.seen + i - count] = best[i].row;
    drawn.pool = dataset_subset(work, rows, chosen, drawn.seen + with_pool - count, NULL);
    return drawn;
}

dataset sample_with_limited_weights(job *work, const sample *drawn) {
    dataset rows = drawn->rows;
    double *weights = scratch_doubles(work, rows.rows, 1);
    for (size_t i = 0; i < rows.rows && weights; i++)
        weights[i] = drawn->trust[i] * drawn->typical_weight;
    rows.row_weights = weights;
    return rows;
}
