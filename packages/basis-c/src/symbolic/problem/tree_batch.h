/* A batch of trees, and what every strategy that proposes trees does with one. */
#ifndef BASIS_SYMBOLIC_PROBLEM_TREE_BATCH_H
#define BASIS_SYMBOLIC_PROBLEM_TREE_BATCH_H

#include "symbolic/problem/strategy.h"

enum { TREE_BATCH = 65 }; /* the most formulas at a time */

typedef struct tree_batch {
    const sym_settings *set;
    const sym_problem *problem;
    double outlier_distance;
    const tree_formula *formulas;
    size_t count;
    bool measured;
    tree_losses losses[TREE_BATCH]; /* the engine's own */
} tree_batch;

/* For new formulas: measures what a scorer cannot, and returns their number. */
size_t tree_batch_open(job *work, tree_batch *batch);
/* A scorer's results in the problem's unit, times the gain that each formula's noise model brings.
 */
void tree_batch_read(const tree_batch *batch, const double *results, double *train, double *valid,
                     double *outliers);
/* Adds a formula, with its losses in the caller's units and its standard errors, to the outputs or
 * the frontier. */
void tree_batch_keep(job *work, const tree_batch *batch, const tree_formula *formula, bool output,
                     search_results *into);

/* Calls of a strategy whose state starts with its batch. */
size_t tree_batch_flatten(const void *state, size_t candidate, double *values);
const double *tree_batch_targets(const void *state);
void tree_batch_score(job *work, void *state, double *results);
/* Runs such a strategy to its end, with the built-in scorer. */
void tree_batch_run(job *work, const strategy_calls *strategy, void *state);

#endif
