/* A row of weight ω is kept with the probability p = min(1, ω·r/τ), and then stands for ω/p. τ
 * makes the probabilities add up to the limit, and pivotal sampling (Deville and Tillé, 1998) draws
 * exactly that many. Thinning again and again, or after merging, stays unbiased and keeps the
 * weights even (Cohen and others' VarOpt, 2009).
 *
 * The rarity r is above 1 for a row in a *stratum* that would otherwise get too few rows: a class,
 * a level, a column's gaps, its usual value, or one of equal parts of its range.
 */
#include "data/thinning.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"

enum { STRATUM_GAP, STRATUM_USUAL, FIRST_PART, RANGE_PARTS = 16 };

/* Enough rows to know a stratum's effect to an eighth of the noise. */
static const double STRATUM_ROWS = 64;
/* The most of the sample that one column's rare strata, or the rare classes, may take. */
static const double RARE_SHARE = 0.25;
/* A share of the weight that has underflowed counts as this, so that it can be divided by. */
static const double LEAST_SHARE = 1e-200;

column_range *column_ranges(job *work, const digest *all) {
    size_t columns = all->table->columns;
    column_range *ranges = scratch_new(work, columns, 1, sizeof *ranges);
    for (size_t c = 0; c < columns && ranges; c++)
        ranges[c] = (column_range){INFINITY, -INFINITY, 0, 0};
    for (size_t i = 0; i < all->rows && ranges; i++) {
        const double *cell = digest_row(all, i);
        for (column_range *of = ranges; of < ranges + columns; of++, cell++) {
            of->low = *cell < of->low ? *cell : of->low;
            of->high = *cell > of->high ? *cell : of->high;
            of->usual = of->lead ? of->usual : *cell;
            of->lead = of->lead == 0 || *cell == of->usual ? of->lead + 1 : of->lead - 1;
        }
    }
    return ranges;
}

typedef struct strata {
    bool by_level;
    double usual, half_low, parts_per_half; /* halves cannot overflow */
    size_t count;
    double *values; /* each one's share of the weight, and then its rarity */
} strata;

static inline double *stratum_of(const strata *of, double cell) {
    if (isnan(cell))
        return of->values + STRATUM_GAP;
    if (of->by_level)
        return of->values + (ptrdiff_t)cell + FIRST_PART;
    double part = (cell / 2 - of->half_low) * of->parts_per_half;
    return of->values + (cell == of->usual
                             ? STRATUM_USUAL
                             : FIRST_PART + (part < RANGE_PARTS ? (int)part : RANGE_PARTS - 1));
}

static void shares_to_rarities(double *values, size_t count, size_t kept, double enough) {
    double used = 0;
    for (size_t s = 0; s < count; s++)
        used += values[s] > 0;
    double wanted = fmin(enough / (double)kept, RARE_SHARE / used);
    for (size_t s = 0; s < count; s++)
        values[s] = fmax(1, wanted / fmax(values[s], LEAST_SHARE));
}

static double total_weight(const digest *all) {
    double total = 0;
    for (size_t i = 0; i < all->rows; i++)
        total += *digest_weight(all, i);
    return total;
}

double *cell_rarities(job *work, const digest *all, size_t kept) {
    size_t columns = all->table->columns;
    double *rarities = scratch_doubles(work, all->rows, 1), total = total_weight(all);
    scratch_mark mark = scratch_top(work);
    const column_range *ranges = column_ranges(work, all);
    strata *each = scratch_new(work, columns, 1, sizeof *each);
    for (size_t c = 0; c < columns && job_ok(work); c++) {
        const column_schema *column = &all->table->column[c];
        bool by_level = column->kind == COLUMN_CATEGORY;
        size_t count = FIRST_PART + (by_level ? column->levels : RANGE_PARTS);
        /* The vote of a column without a majority ends on a value of no importance. */
        each[c] = (strata){by_level,
                           2 * ranges[c].lead > all->rows ? ranges[c].usual : NAN,
                           ranges[c].low / 2,
                           RANGE_PARTS / (ranges[c].high / 2 - ranges[c].low / 2),
                           count,
                           scratch_doubles(work, count, 1)};
    }
    if (!job_ok(work))
        return NULL;
    for (size_t i = 0; i < all->rows; i++) {
        const double *cells = digest_row(all, i), share = *digest_weight(all, i) / total;
        for (size_t c = 0; c < columns; c++)
            *stratum_of(&each[c], cells[c]) += share;
    }
    for (size_t c = 0; c < columns; c++)
        shares_to_rarities(each[c].values, each[c].count, kept, STRATUM_ROWS);
    for (size_t i = 0; i < all->rows; i++) {
        const double *cells = digest_row(all, i);
        double most = 1;
        for (size_t c = 0; c < columns; c++) {
            double rarity = *stratum_of(&each[c], cells[c]);
            most = rarity > most ? rarity : most;
        }
        rarities[i] = most;
    }
    scratch_release(work, mark);
    return rarities;
}

/* ω·r for each row, over the total weight. */
static double *sizes_of(job *work, const digest *all, digest_limit limit) {
    size_t kept = limit.rows;
    size_t labels = all->table->labels.count;
    double *sizes = limit.by_weight_alone ? scratch_doubles(work, all->rows, 1)
                                          : cell_rarities(work, all, kept);
    double total = total_weight(all);
    double *by_label = scratch_doubles(work, labels, 1);
    if (!job_ok(work))
        return NULL;
    for (size_t i = 0; i < all->rows && labels; i++)
        by_label[digest_class(all, i)] += *digest_weight(all, i) / total;
    shares_to_rarities(by_label, labels, kept, INFINITY);
    for (size_t i = 0; i < all->rows; i++) {
        double rarity = fmax(sizes[i], labels ? by_label[digest_class(all, i)] : 1);
        sizes[i] = fmax(*digest_weight(all, i) / total, LEAST_SHARE) * rarity;
    }
    return sizes;
}

static double threshold_for(const double *sizes, size_t count, size_t kept) {
    for (double threshold = INFINITY;;) {
        double rest = 0;
        size_t certain = 0;
        for (size_t i = 0; i < count; i++) {
            certain += sizes[i] >= threshold;
            rest += sizes[i] >= threshold ? 0 : sizes[i];
        }
        if (certain >= kept || !(rest / (double)(kept - certain) < threshold))
            return threshold;
        threshold = rest / (double)(kept - certain);
    }
}

/* Two undecided rows meet, and one of them ends at 0 or 1. Their expectations stay as they were. */
static void decide(double *chances, size_t count, random_stream *stream) {
    double *open = NULL;
    for (double *next = chances; next < chances + count; next++) {
        if (*next >= 1)
            continue;
        if (!open) {
            open = next;
            continue;
        }
        double sum = *open + *next, uniform = random_uniform(stream);
        bool first_ends = sum < 1 ? uniform * sum > *open : uniform * (2 - sum) <= 1 - *next;
        *(first_ends ? open : next) = sum >= 1;
        open = first_ends ? next : open;
        *open = sum - (sum >= 1);
    }
    if (open)
        *open = round(*open);
}

void thin_rows(job *work, digest *all, digest_limit limit) {
    if (!job_poll(work) || all->rows <= limit.rows)
        return;
    scratch_mark mark = scratch_top(work);
    double *sizes = sizes_of(work, all, limit), *chances = scratch_doubles(work, all->rows, 1);
    if (!job_ok(work))
        return;
    double threshold = threshold_for(sizes, all->rows, limit.rows);
    for (size_t i = 0; i < all->rows; i++)
        chances[i] = sizes[i] = sizes[i] < threshold ? sizes[i] / threshold : 1;
    random_stream stream = {random_raw(&(random_stream){limit.seed}) + (uint64_t)all->seen};
    decide(chances, all->rows, &stream);
    size_t kept = 0;
    for (size_t i = 0; i < all->rows && kept < limit.rows; i++)
        if (chances[i] >= 1) {
            *digest_weight(all, i) /= sizes[i];
            memmove(digest_row(all, kept++), digest_row(all, i),
                    digest_width(all) * sizeof(double));
        }
    all->rows = kept;
    scratch_release(work, mark);
}
