/* The bounded random sample that automatic settings and error estimates come from. */
#ifndef BASIS_VALIDATION_SAMPLE_H
#define BASIS_VALIDATION_SAMPLE_H

#include "data/dataset.h"

/* With fewer rows, leaving one out changes the problem too much for its error to mean anything. */
enum { MIN_ROWS_TO_JUDGE = 10 };

/* Its arrays are scratch memory. */
typedef struct sample {
    /* With their true weights, in random order. Supervised choices may look at the first `seen`;
     * the rest are held out from them. */
    dataset rows;
    size_t seen;
    double *trust;  /* each row's weight over `typical_weight`, limited so that no few dominate */
    double *shares; /* the part of the whole table that each row stands for, likewise limited */
    double typical_weight;
    dataset pool; /* the seen rows and many more, to draw units from; none is held out */
} sample;

/* Rows are drawn in proportion to their weight, and rare ones more often. At most `max_seen` are
 * seen, and at least a fifth of the sample is held out, unless it is tiny. */
sample sample_draw(job *work, const dataset *rows, double seed, size_t max_seen,
                   size_t max_held_out);

/* Its rows, with weights of which no few dominate. */
dataset sample_with_limited_weights(job *work, const sample *drawn);

#endif
