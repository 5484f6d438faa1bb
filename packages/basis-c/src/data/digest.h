/* A bounded, weighted sample that stands for any number of rows, and merges with another.
 *
 * Up to its capacity it holds every row, so a fit on it is the fit on them. Nothing about a
 * column is settled but its kind, its spelling and its zone. A digest never changes once
 * made. */
#ifndef BASIS_DATA_DIGEST_H
#define BASIS_DATA_DIGEST_H

#include "data/dataset.h"
#include "params/parameters.h"
#include "params/scalar.h"

/* The cell of a level that one row had, and whose text has been forgotten. */
enum { ANONYMOUS_LEVEL = -1 };

typedef struct digest digest;
struct digest {
    atomic_size_t references;
    /* Names, kinds, the levels that the rows use, and every label, even one that is its own code.
     * A column with `has_gaps` has had nothing else, and so has no kind yet. */
    schema *table;
    size_t targets; /* the columns of y; a label is one, its position among the table's */
    size_t rows;
    double *values;  /* per row: cells, targets, the weight that it stands for, and 1 if blended */
    double seen;     /* the rows that these stand for */
    double *totals;  /* their exact weight per label, or in all */
    digest *earlier; /* more rows, which are merged with these when that is worth its cost */
};

static inline size_t digest_width(const digest *of) {
    return of->table->columns + of->targets + 2;
}

static inline double *digest_row(const digest *of, size_t row) {
    return of->values + row * digest_width(of);
}

static inline double *digest_weight(const digest *of, size_t row) {
    return digest_row(of, row) + digest_width(of) - 2;
}

static inline double *digest_blended(const digest *of, size_t row) {
    return digest_weight(of, row) + 1;
}

/* A survey blends no rows, and keeps in that place the weight that each row came with. */
static inline double *digest_own_weight(const digest *of, size_t row) {
    return digest_blended(of, row);
}

/* A position among the labels; 0 without any. */
static inline size_t digest_class(const digest *of, size_t row) {
    return of->table->labels.count ? (size_t)digest_row(of, row)[of->table->columns] : 0;
}

static inline size_t digest_total_count(const digest *of) {
    return of->table->labels.count ? of->table->labels.count : 1;
}

/* How many rows to keep, and the seed that chooses them. */
typedef struct digest_limit {
    size_t rows;
    uint64_t seed;
    bool by_weight_alone; /* and by class, which is cheaper where rare cells cannot matter */
    bool is_survey;
} digest_limit;

/* With room for that many rows, and none yet. Takes over the table. */
digest *digest_new(job *work, schema *table, size_t targets, size_t room);
digest *digest_retain(const digest *shared);
void digest_release(digest *old);
/* The digest if the job has not failed; otherwise NULL, after releasing it. */
digest *digest_if_ok(job *work, digest *made);

/* From rows that are open, but whose cells have not been read. `labels` are those behind their
 * classes. `like` is NULL, or has the names, with which X is aligned, and the kinds so far. With a
 * limit of 0, the rows give only their columns. */
digest *digest_read(job *work, const dataset *rows, const label_table *labels,
                    const parameters *params, const digest *like, digest_limit limit);
/* One digest of both, without their earlier rows. `second` may be NULL. */
digest *digest_merge(job *work, const digest *first, const digest *second, digest_limit limit);
/* Takes over `added`, and puts the older rows behind it. Over many calls, each row is copied a
 * logarithmic number of times, and all the parts hold at most twice the limit. */
digest *digest_append(job *work, const digest *older, digest *added, digest_limit limit);
/* One digest with the earlier rows too. */
digest *digest_whole(job *work, const digest *parts, digest_limit limit);

/* Its rows as a dataset, whose y has the targets or each label's position. In scratch memory. */
dataset digest_dataset(job *work, const digest *all);

/* The label behind a class. */
scalar label_of_class(const label_table *labels, double code);

#endif
