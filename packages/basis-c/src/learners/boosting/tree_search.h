/* Grows one tree, leaf by leaf, from random cuts. */
#ifndef BASIS_LEARNERS_BOOSTING_TREE_SEARCH_H
#define BASIS_LEARNERS_BOOSTING_TREE_SEARCH_H

#include "learners/boosting/boosting.h"
#include "members/tree_member.h"

enum { MAX_TREE_CHANNELS = 4 };

/* A column of levels, whose cuts are sets of its codes. */
typedef struct coded_input {
    const uint8_t *codes; /* per row */
    size_t count;
} coded_input;

typedef struct tree_problem {
    size_t leaves, least_rows; /* at most, and in each leaf */
    /* Each leaf tries one cut per lane. A lane has one of the binned inputs, and several may have
     * the same. Their number is a multiple of CUT_LANES. */
    size_t lanes;
    const uint16_t *lane_inputs;
    const uint8_t *lane_bins[MAX_FOLDS + 1]; /* per fold: rows × lanes */
    size_t tried_blocks;                     /* of CUT_LANES, in each leaf */
    /* These are numbered after the binned inputs. */
    const coded_input *coded;
    size_t coded_count, tried_coded;
    const bool *is_pair; /* per input of either kind */
} tree_problem;

typedef struct tree_shape {
    size_t count;
    tree_cut cuts[];
} tree_shape;

/* A boosting's search, whose context is a tree_problem and whose shape a tree_shape. */
void tree_search(job *work, const void *context, const boosting_step *step, void *shape,
                 uint8_t *cells);

#endif
