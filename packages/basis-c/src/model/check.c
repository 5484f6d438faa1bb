/* Each test compares a share of the new rows with the same share of the training rows. Both are
 * samples, so the difference must be more than chance, by the likelihood ratio of their 2 × 2
 * table. With many rows even a tiny difference passes that, so it must also be large enough to
 * matter. */
#include "model/check.h"

#include "data/levels.h"
#include "model/evaluate.h"

/* About how often chance may put a note on a table, whatever its width. */
static const double FALSE_ALARMS = 1e-4;
/* A distribution has shifted if this share of the rows has moved. Gaps and unfamiliar cells are
 * more common if their odds have grown by this factor. */
static const double LEAST_SHIFT = 0.1, LEAST_ODDS_RATIO = 2;
/* A single record can never pass a test of chance. So something that training never had is noted as
 * soon as this share of the new rows has it. */
static const double NOVEL_SHARE = 0.1;
/* No tail is trusted to fall faster than this power of the distance. */
static const double LIGHTEST_TAIL = 4;

/* A model from an older file, or of one map, has no measured shares. It is assumed to have had
 * ASSUMED_ROWS rows, and ASSUMED_GAPS in a column that had any gaps. Levels that are rarer than
 * RARE_LEVEL suggest that as many rows had levels that were not kept. */
enum { ASSUMED_ROWS = 50 };
static const double ASSUMED_GAPS = 0.9, RARE_LEVEL = 0.05;

/* What a model knows of one column in training. */
typedef struct expectation {
    const column_schema *column;
    const column_profile *profiled; /* may be NULL */
    bool measured;                  /* otherwise `usual` is a cautious guess, without at_most */
    usual_shares usual;
    double rows;
    double bar; /* the log likelihood ratio that is more than chance */
    census_plan plan;
} expectation;

static expectation expectation_of(const basis_model *model, size_t c) {
    const column_schema *column = &model->schema->column[c];
    const column_profile *profiled = profile_find(&model->training, c);
    /* The default model has a profile of each column that matters to it. */
    bool by_median = !model_is_ensemble(model) && !isnan(column->fill);
    expectation e = {column,
                     profiled,
                     profiled && model->training.counted_rows,
                     .rows = ASSUMED_ROWS,
                     .bar = log((double)model->schema->columns / FALSE_ALARMS),
                     .plan = {by_median ? 1u : 0u, &column->fill, -INFINITY, INFINITY}};
    if (profiled) {
        e.plan = column_profile_plan(profiled, column);
    } else if (column_is_time(column)) {
        /* The scale gives the span, and no time lay further than that from the median. */
        double span = sqrt(12) * column->scale;
        e.plan.low = column->fill - span;
        e.plan.high = column->fill + span;
    }
    if (e.measured) {
        e.usual = profiled->usual;
        e.rows = (double)model->training.counted_rows;
        /* The sample may have missed a few. */
        e.usual.gaps = fmax(e.usual.gaps, column->has_gaps * SHARE_STEP);
        return e;
    }
    for (size_t l = 0; l < column->levels; l++)
        e.usual.unfamiliar += column->known->shares[l] < RARE_LEVEL ? column->known->shares[l] : 0;
    if (column_has_levels(column) && !column->levels)
        e.usual.unfamiliar = 1;
    e.usual.gaps = !column->has_gaps                                   ? 0
                   : column->levels && !column_level(column, 0).length ? column->known->shares[0]
                   : profiled && !column_has_levels(column) ? fmax(profiled->gap_share, SHARE_STEP)
                                                            : ASSUMED_GAPS;
    return e;
}

/* The Kullback–Leibler divergence between two Bernoulli distributions. */
static double divergence(double p, double q) {
    return (p > 0 ? p * log(p / q) : 0) + (p < 1 ? (1 - p) * log((1 - p) / (1 - q)) : 0);
}

/* The log likelihood ratio for two samples having different shares. */
static double evidence(double share, double rows, double usual, double usual_rows) {
    double pooled = (share * rows + usual * usual_rows) / (rows + usual_rows);
    return rows * divergence(share, pooled) + usual_rows * divergence(usual, pooled);
}

static bool is_more_common(const expectation *e, double count, double rows, double usual) {
    double share = share_among(count, rows);
    return share * (1 - usual) > LEAST_ODDS_RATIO * usual * (1 - share) &&
           ((usual == 0 && share >= NOVEL_SHARE) || evidence(share, rows, usual, e->rows) > e->bar);
}

/* Whether a cell lies so far out that even a power law, fitted through the outermost tenth of the
 * training rows and their extreme, would hardly give it. `side` is −1 below the median and 1 above.
 */
static bool is_wild(const expectation *e, double cell, double rows, int side) {
    const double *median = e->profiled->quantiles + PROFILE_MEDIAN;
    double tenth = side * (median[2 * side] - *median),
           extreme = side * (median[4 * side] - *median);
    double sampled = fmin(e->rows, QUANTILE_ROWS) * (1 - e->usual.gaps);
    if (!(tenth > 0 && sampled > 10 && side * (cell - *median) > extreme))
        return false;
    /* The estimate of the power rests on one row, so it is halved to be safe. */
    double power = fmin(LIGHTEST_TAIL, log(sampled / 10) / log(extreme / tenth) / 2);
    return power * log(side * (cell - *median) / extreme) - log(rows / sampled) > e->bar;
}

static bool has_unfamiliar(const expectation *e, const census *found) {
    if (found->unfamiliar == 0)
        return false;
    return is_more_common(e, found->unfamiliar, found->rows, e->usual.unfamiliar) ||
           (e->profiled && !column_has_levels(e->column) && e->usual.unfamiliar == 0 &&
            (is_wild(e, found->least, found->placed, -1) ||
             is_wild(e, found->largest, found->placed, 1)));
}

/* The count is expected to be a share of `rows` between `least` and `most`, as measured on
 * `usual_rows`. Returns by how many rows it misses that, or 0 if that is little or may be chance.
 */
static double moved_rows(const expectation *e, double count, double rows, double usual_rows,
                         double least, double most) {
    double share = share_among(count, rows);
    double usual = fmax(least - e->usual.leeway, fmin(share, most + e->usual.leeway));
    bool moved = rows > 0 && fabs(share - usual) >= LEAST_SHIFT &&
                 evidence(share, rows, usual, usual_rows) > e->bar;
    return moved ? fabs(share - usual) * rows : 0;
}

static double moved_between_levels(const expectation *e, const census *found) {
    double moved = 0, up_to = 0, rows = found->placed;
    double usual_rows =
        e->rows * (1 - e->usual.unfamiliar) * (column_is_scale(e->column) ? 1 - e->usual.gaps : 1);
    for (size_t l = 0; l < found->count; l++) {
        double own = e->column->known->shares[l];
        up_to = fmin(1, up_to + own);
        moved = fmax(
            moved, moved_rows(e, found->at_most[l] - found->below[l], rows, usual_rows, own, own));
        moved = fmax(moved, moved_rows(e, found->at_most[l], rows, usual_rows, up_to, up_to));
    }
    return moved;
}

/* Where values tie, a quantile's level only bounds the shares below it and up to it. */
static double moved_across_cuts(const expectation *e, const census *found) {
    double moved = 0, rows = found->placed, usual_rows = e->rows * (1 - e->usual.gaps);
    for (size_t q = 0; q < found->count; q++) {
        double level = PROFILE_LEVELS[e->profiled ? q : PROFILE_MEDIAN];
        double least = e->measured ? e->usual.at_most[q] : level, most = e->measured ? least : 1;
        moved = fmax(moved, moved_rows(e, found->at_most[q], rows, usual_rows, least, most));
        moved = fmax(
            moved, moved_rows(e, found->below[q], rows, fmin(usual_rows, QUANTILE_ROWS), 0, level));
    }
    return moved;
}

static double moved_in_all(const expectation *e, const census *found) {
    /* Gaps that are gone have often been filled with zeros on the way. */
    double filled =
        e->measured ? moved_rows(e, found->gaps, found->rows, e->rows, e->usual.gaps, 1) : 0;
    return fmax(filled, (column_has_levels(e->column) ? moved_between_levels
                                                      : moved_across_cuts)(e, found));
}

/* New rows are expected to come later than the training rows. */
static bool tells_time(const basis_model *model, size_t column) {
    bool found = column_is_time(&model->schema->column[column]);
    for (const member *part = model->sum.members; part < model->sum.members + model->sum.count;
         part++)
        found |= part->valid.side != SIDE_BOTH && part->valid.column == column;
    return found;
}

static void check_column(job *work, const basis_model *model, const dataset *rows, size_t column,
                         changes *all) {
    scratch_mark mark = scratch_top(work);
    expectation e = expectation_of(model, column);
    census found = census_take(work, rows, column, e.plan);
    size_t before = all->count;
    bool in_time = tells_time(model, column);
    if (is_more_common(&e, found.gaps, found.rows, e.usual.gaps))
        all->each[all->count++] = (change){CHANGE_GAPS, column, (size_t)found.gaps,
                                           e.measured || !e.column->has_gaps ? e.usual.gaps : NAN};
    if (has_unfamiliar(&e, &found))
        all->each[all->count++] =
            (change){column_has_levels(e.column) ? CHANGE_NEW_LEVELS
                     : in_time                   ? CHANGE_DATES
                                                 : CHANGE_RANGE,
                     column, (size_t)found.unfamiliar, e.measured ? e.usual.unfamiliar : NAN};
    /* More gaps or unfamiliar cells shift the column too, but their notes say more. */
    double moved = all->count > before || in_time ? 0 : moved_in_all(&e, &found);
    bool ranged = moved > 0 && e.profiled && !column_has_levels(e.column);
    double outside = ranged ? found.below[0] + found.placed - found.at_most[found.count - 1] : 0;
    /* Values that have shrunk, as percentages do into fractions, may all stay within the margin. */
    if (2 * outside > found.placed)
        all->each[all->count++] = (change){CHANGE_RANGE, column, (size_t)outside, NAN};
    else if (moved > 0)
        all->each[all->count++] = (change){CHANGE_SHIFT, column, (size_t)rint(moved), NAN};
    scratch_release(work, mark);
}

changes model_check(job *work, const basis_model *model, const basis_matrix *x) {
    dataset rows;
    if (!evaluation_open(work, model, BASIS_SCORES, &(basis_data){.x = x}, &rows))
        return (changes){0};
    size_t columns = model->schema->columns;
    changes all = {rows.rows, 0, scratch_new(work, columns, 2, sizeof(change))};
    for (size_t c = 0; c < columns && job_poll(work); c++)
        check_column(work, model, &rows, c, &all);
    return all;
}
