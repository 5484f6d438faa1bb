/* What a strategy provides so that one head can be searched step by step. */
#ifndef BASIS_SYMBOLIC_PROBLEM_STRATEGY_H
#define BASIS_SYMBOLIC_PROBLEM_STRATEGY_H

#include "base/bytes.h"
#include "symbolic/problem/losses.h"

enum { PART_VALUES = 5 }; /* of a node or a term, in BASIS_SYM_CANDIDATES */

/* What the heads that have been searched add to the payload: a family's records, or an array of
 * tree_formula in each writer. */
typedef struct search_results {
    writer outputs, frontier;
    size_t output_count, frontier_count;
    double penalty;
} search_results;

typedef struct strategy_calls {
    /* The settings and the problem outlive the state, which is stopped even if starting fails. */
    void *(*start)(job *work, const sym_settings *set, const sym_problem *problem);
    void (*stop)(void *state);
    /* Makes the next batch and returns its size; 0 at the end. */
    size_t (*propose)(job *work, void *state);
    /* The nodes or terms of a pending candidate: writes them unless `values` is NULL, and counts
     * them. */
    size_t (*flatten)(const void *state, size_t candidate, double *values);
    /* What the pending batch is scored against: the problem's targets, or a standardised copy. */
    const double *(*targets)(const void *state);
    void (*score)(job *work, void *state, double *results);
    /* The results have been checked, and this cannot fail. */
    void (*accept)(void *state, const double *results);
    double (*progress)(const void *state);
    void (*collect)(job *work, void *state, search_results *into);
} strategy_calls;

extern const strategy_calls TREE_STRATEGY, TEMPLATE_STRATEGY, FAMILY_STRATEGY;

static inline bool reject_unusable(job *work) {
    return job_reject(work, "the search found no formula that could be evaluated on these rows");
}

#endif
