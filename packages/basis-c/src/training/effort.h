/* How much work each part of the default model gets. The figures were set on the arena's tables,
 * with `make bench-arena`. There, larger networks and more grids for "balanced" took a fifth more
 * time and gained nothing. On the raw tables, half its landmarks cost 1% in error. */
#ifndef BASIS_TRAINING_EFFORT_H
#define BASIS_TRAINING_EFFORT_H

#include "params/params.h"
#include "tuning/metric_search.h"

/* The efforts are for tables up to this size. */
enum { USUAL_ROWS = 1 << 14 };

typedef struct effort {
    size_t validated_rows; /* that judge the members */
    size_t knots;          /* over all curves */

    size_t metric_rows; /* that a metric is learnt from */
    search_scope scope;
    double units_per_freedom;
    double max_landmarks, max_patched_landmarks; /* in one kernel, and in one with patches */
    size_t patch_landmarks;                      /* in each patch, and in the kernel under them */

    double rate; /* of boosting, at first */
    size_t max_grids;
    size_t pairs; /* at most */
    size_t max_trees;
    double tree_rate;
    double leaves_per_root; /* a tree's leaves, over the square root of the rows */
    size_t max_leaves;
    size_t networks;      /* under constraints there are networks even if this says none */
    size_t network_units; /* in each layer; many rows or constraints get twice as many */
    size_t network_rounds, network_steps; /* the most rounds, and the most batches in each */
    bool class_effects;
    bool grids; /* whether they are fitted even where trees can take their place */

    /* Whether a second of each is fitted to what the effects leave. */
    bool grids_on_effects, others_on_effects;
    bool wide_kernel;

    double least_weight;        /* less does not repay a model's size and time */
    double max_bytes;           /* that all members but the effects should take */
    const struct effort *trial; /* of the learners that have one, or NULL to fit them in full */
} effort;

const effort *effort_of(const settings *set);

#endif
