/* Targets and weights of rows that are arranged for cross-validation. */
#ifndef BASIS_VALIDATION_FOLDS_H
#define BASIS_VALIDATION_FOLDS_H

#include "linalg/dense.h"
#include "losses/loss.h"

enum { MAX_FOLDS = 10 };

/* Each fold is a run of rows, and so is each group within it. */
typedef struct folds {
    size_t count; /* 0 if the rows are too few to hold any out */
    size_t start[MAX_FOLDS + 1];
    size_t validated;     /* the first folds, which are enough to judge a model by */
    const size_t *groups; /* per row; NULL if the rows are independent */
    size_t group_count;
    bool alike;   /* a group's rows have nearly the same inputs */
    bool forward; /* the folds go back in time, and the validated ones are forecast from earlier
                     rows */
} folds;

typedef struct folded_targets {
    const loss_kind *loss;
    dense targets;         /* of order 1 */
    const double *weights; /* their sum is the effective number of rows */
    const double *base;    /* the best constant score for each output */
    folds split;
    uint64_t seed;
} folded_targets;

static inline dense scores_scratch(job *work, size_t rows, size_t outputs) {
    return dense_of(scratch_doubles(work, rows, outputs), rows, outputs);
}

/* The mean of an output's targets, which for labels is a class's frequency. */
static inline double base_mean(const folded_targets *on, size_t output) {
    return link_mean(on->loss->link == LINK_SOFTMAX ? LINK_LOG : on->loss->link, on->base[output]);
}

/* The weighted loss of scores for the first rows. */
static inline double total_deviance(const folded_targets *on, dense scores, dense targets) {
    double total = 0;
    for (size_t i = 0; i < scores.rows; i++)
        total += on->weights[i] *
                 loss_deviance(on->loss, scores.cols, dense_row(scores, i), dense_row(targets, i));
    return total;
}

static inline size_t validated_rows(const folds *split) {
    return split->start[split->validated];
}

/* The rows from here to the end of a fold are left out to predict it. */
static inline size_t left_out_from(const folds *split, size_t fold) {
    return split->forward && fold < split->validated ? 0 : split->start[fold];
}

/* How alike the centred values of one group's rows are: 0 to 1. They lie `step` apart. */
double intraclass_correlation(const folds *split, size_t rows, const double *values, size_t step);
/* The mean, over rows, of the size of their group. */
double mean_group_size(const folds *split, size_t rows);

#endif
