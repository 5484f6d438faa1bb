/* Candidates grow from one another: one scale for all columns, then a scale and a knee for each,
 * the other kernels, and last a matrix that mixes columns. Each takes a few L-BFGS steps down its
 * leave-one-out error on the seen rows. The winner has the least such error on the whole sample,
 * once that is corrected for what its unknowns have seen.
 */
#include "tuning/metric_search.h"

#include "base/order.h"
#include "linalg/descent.h"
#include "tuning/neighbours.h"
#include "validation/optimism.h"

enum {
    MIN_SEARCH_ROWS = 5,
    MAX_MIXED_COLUMNS = 64,
    MIN_BLOCK_ROWS = 128,
    MAX_BLOCK_ROWS = 256,
    BLOCKS_FOR_SHARED_SCALE = 4,
    MAX_SHORT_COLUMNS = 5,
    SHORT_STARTS = 2,
};

/* Laplace's kernel wins near ties: being the roughest, it loses least where the sample has missed a
 * jump or a small cluster. */
static const double LAPLACE_ERROR_DISCOUNT = 0.97;
/* The logarithm of the ratio between starting scales, and the share of the error that a shorter one
 * must get below. */
static const double SHORT_STEP = 2, SHORT_GAIN = 0.8;
/* A smoother kernel than Matérn's gains only where less than this share is left to noise. */
static const double SMOOTH_NOISE = 0.3;
static const double WEAK_SHARES[] = {0.005, 0.0005};
/* In units of log likelihood. */
static const double NEGLIGIBLE_GAIN = 0.1;

/* Far finer than matters, and far coarser than the last bits in which machines differ, so that all
 * take the same steps. */
static const double RESOLUTION = 0x1p-12;

typedef struct stage {
    metric_form form;
    /* Blocks of neighbours show the fine detail, but only once the metric is roughly right. */
    bool neighbours;
    int evaluations;
} stage;

static const stage SHARED = {METRIC_SHARED, false, 8}, COARSE = {METRIC_COLUMNS, false, 10},
                   FINE = {METRIC_COLUMNS, true, 10}, MIXED = {METRIC_MIXED, true, 15};
enum { OTHER_KERNEL_EVALUATIONS = 12 };

typedef struct judged {
    candidate entry;
    double error, freedom;
} judged;

typedef struct search {
    const metric_problem *on;
    metric_problem narrow; /* what `on` points to once columns have been dropped */
    double dropped;        /* the unknowns that those columns had */
    size_t block_rows, *order;
    bool short_start; /* at which only blocks of neighbours show anything */
} search;

/* The first `count` rows in blocks: of neighbours if there are points, and otherwise as drawn. */
static block_ridge make_blocks(job *work, const search *s, dense points, size_t count,
                               size_t block_rows) {
    block_ridge blocks = {
        .order = s->order, .count = count, .blocks = divide_up(count, block_rows)};
    if (blocks.blocks > 1)
        blocks.blocks = round_up(blocks.blocks, 2);
    for (size_t i = 0; i < count; i++)
        s->order[i] = i;
    if (points.at)
        group_neighbours(work, points, s->order, count, blocks.blocks);
    return blocks;
}

typedef struct attempt {
    search *s;
    candidate entry;
    block_ridge blocks;
} attempt;

static double objective(job *work, void *context, const double *unknowns, double *gradient) {
    attempt *current = context;
    current->entry.unknowns = (double *)unknowns;
    return candidate_loss(work, current->s->on, &current->entry, current->blocks, gradient);
}

/* How freely the descent moves each unknown. Noise and scale act on every column at once, so the
 * loss is far more sensitive to them, and they move less. */
static double *mobilities_for(job *work, const metric_problem *on, size_t size) {
    double *mobilities = scratch_doubles(work, size, 1), columns = (double)on->inputs.rows;
    for (size_t i = 0; i < size && mobilities; i++)
        mobilities[i] = i == UNKNOWN_NOISE                       ? 4 / columns
                        : i == UNKNOWN_SCALE                     ? 1 / columns
                        : i < candidate_size(on, METRIC_COLUMNS) ? 1
                                                                 : 0.3;
    return mobilities;
}

static candidate grow(job *work, search *s, const candidate *from, map_kernel kernel, stage next) {
    const metric_problem *on = s->on;
    candidate c = candidate_new(work, on, kernel, next.form, from);
    if (!job_ok(work))
        return c;
    scratch_mark mark = scratch_top(work);
    size_t rows = on->drawn->seen, size = candidate_size(on, next.form);
    if (next.form == METRIC_SHARED && !s->short_start)
        rows = min_size(rows, BLOCKS_FOR_SHARED_SCALE * s->block_rows);
    dense points = next.neighbours || s->short_start ? candidate_points(work, on, &c) : (dense){0};
    descent problem = {.objective = objective,
                       .context =
                           &(attempt){s, c, make_blocks(work, s, points, rows, s->block_rows)},
                       .size = size,
                       .mobilities = mobilities_for(work, on, size),
                       .evaluations = next.evaluations,
                       .first_step = next.form == METRIC_MIXED ? 0.1 : 0.7,
                       .enough = NEGLIGIBLE_GAIN,
                       .resolution = RESOLUTION};
    descend(work, &problem, c.unknowns);
    scratch_release(work, mark);
    return c;
}

static judged judge(job *work, const search *s, candidate c) {
    judged verdict = {c, INFINITY, 0};
    if (!job_ok(work))
        return verdict;
    scratch_mark mark = scratch_top(work);
    dense points = candidate_points(work, s->on, &c);
    block_ridge ridge = candidate_ridge(
        s->on, &c, points, make_blocks(work, s, points, points.rows, 2 * s->block_rows));
    block_result result = {.squares = scratch_doubles(work, points.rows, 1)};
    block_ridge_evaluate(work, &ridge, &result);
    verdict.freedom = result.freedom;
    if (job_ok(work) && isfinite(result.loss))
        verdict.error = (c.kernel == KERNEL_LAPLACE ? LAPLACE_ERROR_DISCOUNT : 1) *
                        honest_mean_square(s->on->drawn, result.squares,
                                           candidate_freedom(s->on, c.form) + s->dropped);
    scratch_release(work, mark);
    return verdict;
}

static judged better(judged holder, judged challenger) {
    return challenger.error < holder.error ? challenger : holder;
}

static double target_variance(const metric_problem *on) {
    double variance = 0;
    for (size_t i = 0; i < on->targets.rows; i++) {
        const double *row = dense_row(on->targets, i);
        variance += on->drawn->shares[i] * kernels_f64()->dot(row, row, on->targets.cols);
    }
    return variance;
}

static bool may_mix(const metric_problem *on) {
    return on->inputs.rows > 1 && on->inputs.rows <= MAX_MIXED_COLUMNS &&
           2 * candidate_freedom(on, METRIC_MIXED) <= (double)on->drawn->seen;
}

/* Lists the columns that remain without the weakest, which make up this share of the distances. */
static size_t strong_columns(job *work, const metric_problem *on, const candidate *c, double share,
                             size_t *kept) {
    size_t columns = on->inputs.rows, count = 0;
    const double *gains = c->unknowns + UNKNOWN_GAINS;
    weighted_value *sorted = scratch_new(work, columns, 1, sizeof *sorted);
    if (!sorted)
        return columns;
    for (size_t j = 0; j < columns; j++)
        sorted[j] = (weighted_value){gains[j], exp(2 * gains[j])};
    order_values(sorted, columns);
    double least = order_quantile(sorted, columns, share);
    for (size_t j = 0; j < columns; j++)
        if (gains[j] >= least)
            kept[count++] = j;
    return count;
}

/* A prior keeps every gain above 0. Columns without which the error is no higher are dropped, so
 * that they cost nothing, and no wild value in one of them can move a prediction. */
static judged drop_weak_columns(job *work, search *s, judged parent) {
    const metric_problem *whole = s->on;
    size_t *kept = scratch_new(work, whole->inputs.rows, 1, sizeof *kept),
           tried = whole->inputs.rows;
    for (size_t step = 0; step < COUNT_OF(WEAK_SHARES) && job_ok(work); step++) {
        size_t count = strong_columns(work, whole, &parent.entry, WEAK_SHARES[step], kept);
        if (count == whole->inputs.rows || count == tried)
            continue;
        tried = count;
        s->narrow = metric_problem_select(work, whole, kept, count);
        if (!job_ok(work))
            break;
        s->on = &s->narrow;
        s->dropped =
            candidate_freedom(whole, METRIC_COLUMNS) - candidate_freedom(s->on, METRIC_COLUMNS);
        judged verdict = judge(work, s, candidate_select(work, whole, &parent.entry, kept, count));
        if (verdict.error <= parent.error)
            return verdict;
    }
    s->on = whole;
    s->dropped = 0;
    return parent;
}

/* From the standard scale, a function that varies quickly looks like noise, and no gradient leads
 * to the short scale that would show it. In a few dimensions the rows may be dense enough for one.
 */
static candidate choose_start(job *work, search *s, map_kernel kernel) {
    candidate start = candidate_new(work, s->on, kernel, METRIC_SHARED, NULL);
    if (s->on->inputs.rows > MAX_SHORT_COLUMNS || !job_ok(work))
        return start;
    judged best = judge(work, s, start);
    for (int step = 1; step <= SHORT_STARTS; step++) {
        candidate shorter = candidate_new(work, s->on, kernel, METRIC_SHARED, &start);
        if (job_ok(work))
            shorter.unknowns[UNKNOWN_SCALE] += step * SHORT_STEP;
        judged verdict = judge(work, s, shorter);
        if (verdict.error < SHORT_GAIN * best.error)
            best = verdict;
    }
    s->short_start = best.entry.unknowns != start.unknowns;
    return best.entry;
}

static judged try_candidates(job *work, search *s, map_kernel first, unsigned allowed,
                             search_scope scope) {
    candidate start = choose_start(work, s, first);
    judged shared = judge(work, s, grow(work, s, &start, first, SHARED));
    if (scope == SCOPE_SHARED)
        return shared;
    candidate coarse = grow(work, s, &shared.entry, first, COARSE);
    judged parent = better(shared, judge(work, s, grow(work, s, &coarse, first, FINE)));
    if (parent.entry.form == METRIC_COLUMNS && first != KERNEL_LAPLACE)
        parent = drop_weak_columns(work, s, parent);
    if (first == KERNEL_LAPLACE || scope == SCOPE_COLUMNS)
        return parent;
    stage sibling = {parent.entry.form, true, OTHER_KERNEL_EVALUATIONS};
    judged best = parent;
    if (parent.error < SMOOTH_NOISE * target_variance(s->on) && first != KERNEL_RBF &&
        allowed >> KERNEL_RBF & 1)
        best = better(best, judge(work, s, grow(work, s, &parent.entry, KERNEL_RBF, sibling)));
    /* Laplace's kernel follows the columns' own axes, so it is never mixed. */
    if (may_mix(s->on))
        best = better(best, judge(work, s, grow(work, s, &best.entry, best.entry.kernel, MIXED)));
    if (allowed >> KERNEL_LAPLACE & 1)
        best = better(best, judge(work, s, grow(work, s, &parent.entry, KERNEL_LAPLACE, sibling)));
    return best;
}

metric_choice search_metric(job *work, const metric_problem *on, unsigned allowed,
                            search_scope scope) {
    const sample *drawn = on->drawn;
    map_kernel first = allowed >> KERNEL_MATERN32 & 1 ? KERNEL_MATERN32
                       : allowed >> KERNEL_RBF & 1    ? KERNEL_RBF
                                                      : KERNEL_LAPLACE;
    search s = {.on = on,
                .block_rows =
                    min_size(MAX_BLOCK_ROWS, max_size(MIN_BLOCK_ROWS, divide_up(drawn->seen, 4))),
                .order = scratch_new(work, drawn->rows.rows, 1, sizeof(size_t))};
    bool searched = drawn->seen >= (drawn->rows.classes ? MIN_ROWS_TO_JUDGE : MIN_SEARCH_ROWS) &&
                    on->targets.cols > 0 && on->inputs.rows > 0;
    judged best = searched ? try_candidates(work, &s, first, allowed, scope)
                           : (judged){candidate_new(work, on, first, METRIC_SHARED, NULL), 0, 0};
    if (!job_ok(work))
        return (metric_choice){0};
    return (metric_choice){best.entry.kernel,
                           candidate_metric(work, s.on, &best.entry),
                           candidate_gamma(&best.entry),
                           candidate_noise(on, &best.entry),
                           best.freedom,
                           searched ? candidate_freedom(s.on, best.entry.form) + s.dropped : 0,
                           drawn->rows.rows,
                           searched ? fmax(0, 1 - best.error / target_variance(on)) : 0};
}
