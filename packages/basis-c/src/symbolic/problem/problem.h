/* A search's own copy of the data: weighted, split, and laid out by column. */
#ifndef BASIS_SYMBOLIC_PROBLEM_PROBLEM_H
#define BASIS_SYMBOLIC_PROBLEM_PROBLEM_H

#include "symbolic/model/sym_model.h"

/* A loss below this share of the targets' variance is rounding error, even in float32. */
#define EXACT_SHARE 1e-11

typedef struct faint_column {
    size_t index;
    double range, *standard; /* on the training rows */
} faint_column;

/* The training rows come first, then the held-out ones, each in the caller's order. */
typedef struct sym_problem {
    size_t rows, train_rows, inputs, class_count;
    double classes[SYM_MAX_CLASSES];
    double *columns;     /* inputs × rows; a family's are rounded to float32 */
    double *y;           /* as given, or the position of the class */
    double *targets;     /* what the current head is scored against */
    double *weights;     /* the training and the held-out ones each sum to 1 */
    double train_weight; /* what the former summed to before; 0 if the rows are unweighted */
    double unit;         /* a power of two near the largest target of a tree regressor, or 1 */
    bool logistic;       /* a formula's value is the log-odds of its target */
    faint_column *faint; /* for a family; see faint.h */
    size_t faint_count;
} sym_problem;

/* `problem` comes in zeroed, or holding only the classes of a fitted model. */
bool problem_open(job *work, const sym_settings *set, const entry *params, const basis_data *data,
                  sym_problem *problem);
void problem_free(sym_problem *problem);
basis_matrix problem_training_inputs(const sym_problem *problem);
/* Some of the training rows, with their weights as they are, in scratch memory. */
sym_problem problem_part(job *work, const sym_problem *problem, const size_t *rows, size_t count);
/* Sets the targets: y, or a class against the rest as 1 and 0 (trees) or 1 and −1 (families). */
void problem_aim(sym_problem *problem, sym_strategy strategy, size_t head);

/* The power of two that brings the largest value to between 1 and 2, which rounds nothing. */
double binary_unit(const double *values, size_t count);

typedef struct moments {
    double mean, variance;
} moments;

/* For weights that sum to 1. Equal values have a variance of exactly 0. */
moments weighted_moments(const double *values, const double *weights, size_t count);

#endif
