/* The Shapley values of a feature map and its readout. */
#ifndef BASIS_MEMBERS_MAP_SHAPLEY_H
#define BASIS_MEMBERS_MAP_SHAPLEY_H

#include "members/map_member.h"

/* member_kind's add_contributions. */
void map_add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                           const dataset *typical, dense contributions);

#endif
