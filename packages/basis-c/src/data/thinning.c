/* A row of weight ω is kept with the probability p = min(1, ω·r/τ), and then stands for ω/p. τ
 * makes the probabilities add up to the limit, and pivotal sampling (Deville and Tillé, 1998) draws
 * exactly that many. Thinning again and again, or after merging, stays unbiased and keeps the
 * weights even (Cohen and others' VarOpt, 2009).
 *
 * The rarity r is above 1 for a row of a class, or of a stratum (rarity.h), that would otherwise
 * get too few rows.
 */
#include "data/thinning.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "data/rarity.h"

enum { RANGE_PARTS = 16 };

/* Enough rows to know a stratum's effect to an eighth of the noise. */
static const double STRATUM_ROWS = 64;

double *cell_rarities(job *work, const digest *all, size_t kept) {
    double *each = scratch_doubles(work, all->rows, 1);
    scratch_mark mark = scratch_top(work);
    dataset rows = digest_dataset(work, all);
    if (!job_ok(work))
        return NULL;
    rarities table = rarities_new(work, &rows, RANGE_PARTS, STRATUM_ROWS / (double)kept);
    for (size_t i = 0; i < all->rows; i++)
        each[i] = rarity_of(&table, &rows, i);
    scratch_release(work, mark);
    return each;
}

/* ω·r for each row, over the total weight. */
static double *sizes_of(job *work, const digest *all, digest_limit limit) {
    size_t kept = limit.rows;
    size_t labels = all->table->labels.count;
    double *sizes = limit.by_weight_alone ? scratch_doubles(work, all->rows, 1)
                                          : cell_rarities(work, all, kept);
    double *by_label = scratch_doubles(work, labels, 1), total = 0;
    if (!job_ok(work))
        return NULL;
    for (size_t i = 0; i < all->rows; i++)
        total += *digest_weight(all, i);
    for (size_t i = 0; i < all->rows && labels; i++)
        by_label[digest_class(all, i)] += *digest_weight(all, i) / total;
    shares_to_rarities(by_label, labels, INFINITY);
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
