#ifndef BASIS_MEMBERS_GRID_MEMBER_H
#define BASIS_MEMBERS_GRID_MEMBER_H

#include "maps/coordinates.h"
#include "maps/thresholds.h"
#include "members/member.h"

/* Up to 255 of one input's thresholds, so that a byte can say how many of them a value is above. */
typedef struct border_run {
    size_t input, first, count;
} border_run;

typedef struct grid_state {
    coordinates axes;
    thresholds grids;
    /* The same cuts on bins, which grids_compile derives. */
    double *borders;
    size_t run_count;
    border_run *runs;
    border_cut *bin_cuts;
} grid_state;

/* Call it once the cuts are filled. */
void grids_compile(job *work, grid_state *state);

extern const member_kind GRID_MEMBER;

#endif
