/* A sum of trees. Their basis functions are the indicators of their leaves. */
#ifndef BASIS_MEMBERS_TREE_MEMBER_H
#define BASIS_MEMBERS_TREE_MEMBER_H

#include "maps/coordinates.h"
#include "members/member.h"

enum {
    MAX_LEAVES = 256,
    SET_LEVELS = 64, /* that a cut on groups of levels can tell apart */
    /* Each cut on a pair of columns may double the work of explaining the leaves below it. */
    MAX_PAIR_CUTS = 6,
};

static inline bool cut_takes(const tree_cut *of, uint8_t bin) {
    return (bin > of->border) | (of->set >> bin % SET_LEVELS & 1);
}

typedef struct tree_state {
    coordinates axes;
    /* An input's bin is the number of its borders below it. An input without borders is a level's
     * code, which is its own bin. */
    size_t *border_starts; /* per input, and the end */
    double *borders;
    size_t count;
    size_t *cut_starts; /* per tree, and the end; a tree has one leaf more than it has cuts */
    tree_cut *cuts;
    int8_t *values; /* per leaf and output */
    double *steps;  /* per tree: what a value of 1 stands for */
    double *gains;  /* per output: a factor on the whole sum */
} tree_state;

extern const member_kind TREE_MEMBER;

/* Makes room for the trees, with gains of 1. */
void trees_allocate(job *work, tree_state *state, size_t trees, size_t cuts, size_t outputs);
/* Call it once the cuts are filled. */
void trees_link(tree_state *state);

static inline const int8_t *tree_values(const tree_state *state, size_t tree, size_t outputs) {
    return state->values + (state->cut_starts[tree] + tree) * outputs;
}

uint8_t tree_bin(const tree_state *state, size_t input, double value);

/* member_kind's add_contributions. */
void trees_add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                             const dataset *typical, dense contributions);

#endif
