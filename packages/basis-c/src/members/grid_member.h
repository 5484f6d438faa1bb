#ifndef BASIS_MEMBERS_GRID_MEMBER_H
#define BASIS_MEMBERS_GRID_MEMBER_H

#include "maps/coordinates.h"
#include "maps/thresholds.h"
#include "members/member.h"

typedef struct grid_state {
    coordinates axes;
    thresholds grids;
} grid_state;

extern const member_kind GRID_MEMBER;

#endif
