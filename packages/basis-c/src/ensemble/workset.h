/* The rows that the default model is fitted on: in folds, as variables, with targets of order 1. */
#ifndef BASIS_ENSEMBLE_WORKSET_H
#define BASIS_ENSEMBLE_WORKSET_H

#include "ensemble/effort.h"
#include "ensemble/folds.h"
#include "maps/variable.h"

/* A variable's values, and how they are spread. */
typedef struct series {
    variable of;
    size_t levels;
    double *values;
    double low, high, median;
    bool gaps;
    int direction; /* 1 or −1 if the model must be monotone in it, or else 0 */
    bool weak;     /* see screening.h */
    /* The distinct values of a sample, in order, and the share of it that each has. */
    weighted_value *distinct;
    size_t distinct_count;
} series;

/* All in scratch memory. */
typedef struct workset {
    const settings *set;
    const effort *effort;
    dataset rows;
    const dataset *all_rows; /* as the caller gave them */
    bool sampled;            /* they were too many, and `rows` is a sample of them */
    size_t first_output;     /* the column of y, or the class, that the first score stands for */
    folded_targets on;
    double *centres, *scales; /* per output: a target is (y − centre)/scale */
    series *variables;        /* only those that vary */
    size_t count;
} workset;

/* For `outputs` of the dataset's, from `first_output` on. Its loss is still to be set. */
workset workset_new(job *work, const settings *set, const dataset *rows, size_t first_output,
                    size_t outputs, grouping together);
void workset_set_loss(job *work, workset *w, loss_kind loss);
/* There is room for this many variables beyond those of the columns. */
enum { MAX_PERIODS = 3 };
void workset_add(job *work, workset *w, variable of);

/* The same variables and loss, with the rows dealt again by these groups. */
workset workset_regrouped(job *work, const workset *w, grouping together);
/* The same rows without the weak variables. It has room for one more. */
workset workset_strong(job *work, const workset *w);

/* The same without the constrained variables, for a member that cannot be monotone. */
workset workset_unconstrained(job *work, const workset *w);

/* Summarises `values`, and keeps them. */
series series_new(job *work, double *values, size_t count);
/* Writes at most `wanted` of the values, with about equal shares between them, from the least to
 * the largest. Returns how many. */
size_t series_quantiles(const series *of, size_t wanted, double *points);
/* How far beyond its range a variable is followed, so that new rows just outside are no special
 * case. */
double series_margin(const series *of);

#endif
