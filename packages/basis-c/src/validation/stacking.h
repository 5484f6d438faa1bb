/* Weighs several models by their scores for rows that they have not seen. */
#ifndef BASIS_VALIDATION_STACKING_H
#define BASIS_VALIDATION_STACKING_H

#include "validation/folds.h"

enum { MAX_STACKED = 16 };

/* The stack's scores are offsets + biases + Σ weight·scores, with weights of 0 or more. */
typedef struct stack {
    size_t count;
    dense offsets, scores[MAX_STACKED]; /* of the validated rows */
    double optimism[MAX_STACKED];       /* the unknowns that a model has tuned on those rows */
    double deviation, total_deviation;  /* the prior's, for each weight and for their sum */
    double weights[MAX_STACKED];        /* the prior's means at first, and then the result */
    double *biases;                     /* per output; NULL keeps them at 0 */
} stack;

/* Returns minus the log likelihood, up to a constant that depends on the rows alone. */
double stack_solve(job *work, const folded_targets *on, stack *models);
/* Writes the stack's scores for the validated rows. */
void stack_scores(const stack *models, dense scores);

#endif
