/* The rows that the default model is fitted on: in folds, as variables, with targets of order 1. */
#ifndef BASIS_TRAINING_TRAINING_SET_H
#define BASIS_TRAINING_TRAINING_SET_H

#include "maps/variable.h"
#include "training/effort.h"
#include "validation/plan.h"

/* The rows that a variable's distinct values are sampled from. */
enum { SUMMARY_ROWS = 2048 };

/* A variable's values, and how they are spread. */
typedef struct training_variable {
    variable of;
    size_t levels;
    double *values;
    float *factors; /* per row, for a slope by level; otherwise NULL */
    double low, high, median;
    bool gaps;
    int direction; /* 1 or −1 if the model must be monotone in it, or else 0 */
    bool weak;     /* see screening.h */
    /* The distinct values of a sample, in order, and the share of it that each has. */
    weighted_value *distinct;
    size_t distinct_count;
} training_variable;

/* All in scratch memory. */
typedef struct training_set {
    const settings *set;
    const effort *effort;
    dataset rows;
    const dataset *all_rows;     /* as the caller gave them */
    bool sampled;                /* they were too many, and `rows` is a sample of them */
    const struct row_draw *draw; /* see rows.h; may be NULL */
    size_t first_output; /* the column of y, or the class, that the first score stands for */
    folded_targets on;
    double *centres, *scales;     /* per output: a target is (y − centre)/scale */
    training_variable *variables; /* only those that vary */
    size_t count;
} training_set;

/* For `outputs` of the dataset's, from `first_output` on. Its loss is still to be set. */
training_set training_set_new(job *work, const settings *set, const dataset *rows,
                              size_t first_output, size_t outputs, grouping together);
void training_set_use_loss(job *work, training_set *w, const loss_kind *loss);
/* The same rows, folds and variables with one target and one weight of the caller's for each row.
 * It keeps both arrays, and overwrites the targets. */
training_set training_set_retargeted(job *work, const training_set *w, const loss_kind *loss,
                                     double *targets, const double *weights);
/* There is room for this many variables beyond those of the columns. */
enum { MAX_PERIODS = 16, MAX_PAIRS = 32, CALENDAR_VARIABLES = 2 };
enum { MAX_LAGS = 6 };
enum { SPARE_VARIABLES = MAX_PERIODS + MAX_PAIRS + MAX_LAGS + CALENDAR_VARIABLES };
void training_set_add(job *work, training_set *w, variable of);

/* The same variables and loss, with the rows dealt again by these groups. */
training_set training_set_regrouped(job *work, const training_set *w, grouping together);
/* The variables that a view may have, beside the ordinary ones. */
enum { WITH_WEAK = 1, WITH_CONSTRAINED = 2, WITH_PAIRS = 4, VIEWS = 8 };
/* The same rows with fewer variables, and room for one more. */
training_set training_set_view(job *work, const training_set *w, unsigned with);

/* The outputs in whose residuals cycles and an order are sought. A row's classes share its one
 * label, so the first few of them show most of what there is. */
static inline size_t searched_outputs(const training_set *w) {
    return w->rows.classes ? min_size(w->on.targets.cols, 3) : w->on.targets.cols;
}

/* Many columns may each say a little, as in a picture or a spectrum. */
bool has_weak_variables(const training_set *w);

/* Summarises `values`, and keeps them. */
training_variable summarise_values(job *work, double *values, size_t count);
/* Writes at most `wanted` of the values, with about equal shares between them, from the least to
 * the largest. Returns how many. */
size_t variable_quantiles(const training_variable *of, size_t wanted, double *points);
/* The borders of at most that many bins, each midway between a quantile and the next value above
 * it. It needs room for one more. */
size_t variable_borders(const training_variable *of, size_t bins, double *borders);
/* How far beyond its range a variable is followed, so that new rows just outside are no special
 * case. */
double variable_margin(const training_variable *of);

/* Whether all its sampled values are whole numbers. */
bool variable_is_whole(const training_variable *of);

/* The rows' weights, made to sum to their effective number. In scratch memory. */
double *effective_weights(job *work, const dataset *rows);

/* The standard deviation of normal values that lie as far from `centre` as these, at the median.
 * They lie `step` apart. Those at the centre itself do not count, so it is 0 only if all are. */
double robust_deviation(job *work, const double *values, size_t count, size_t step, double centre);

/* Between two of its sampled values. */
double variable_least_step(const training_variable *of);

#endif
