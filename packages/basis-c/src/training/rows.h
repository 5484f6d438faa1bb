/* The rows that the default model holds in memory: each observation once, and not too many. */
#ifndef BASIS_TRAINING_ROWS_H
#define BASIS_TRAINING_ROWS_H

#include "validation/plan.h"

struct pass_plan;

/* Rows on other machines, of which a dataset is a sample. The last two functions do to each
 * partition what those of ensemble/passes.h do to rows that are here. */
typedef struct remote_rows remote_rows;
struct remote_rows {
    /* By the sample's source row: the weight that the caller gave it, and not the one that it
     * stands for. */
    const double *own_weights;
    /* Gives the sample's new schema the levels that only all the rows together can show. */
    void (*add_levels)(job *work, const remote_rows *remote, schema *table, dataset *rows);
    void (*keep)(job *work, const remote_rows *remote, const struct pass_plan *plan,
                 const dataset *rows);
    void (*sum)(job *work, const remote_rows *remote, const double *coefficients, size_t count,
                double *sums, size_t sum_count);
};

/* The rows beside a sample. Those of both sets have their own weights. */
typedef struct row_draw {
    dataset all;               /* without the copies that were found */
    dataset held;              /* drawn as the sample was, to judge what the others add to it */
    const double *held_shares; /* what each of those stands for, on the scale of the sample's */
} row_draw;

/* In scratch memory. */
typedef struct ensemble_rows {
    const dataset *all;
    dataset working;
    bool sampled;
    const row_draw *draw;  /* NULL unless enough rows were left out of the sample to learn from */
    const loss_kind *loss; /* a regressor's, once it is known */
    grouping together;     /* the caller's groups, by working row */
} ensemble_rows;

/* Beyond this many rows, a sample chooses the default model's structure. */
size_t ensemble_row_limit(size_t columns, size_t outputs);
/* That sample, and the rows that are held out beside it. */
size_t ensemble_drawn_rows(size_t columns, size_t outputs);
ensemble_rows ensemble_rows_of(job *work, const dataset *rows, double seed);

#endif
