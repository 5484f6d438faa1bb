#ifndef BASIS_MEMBERS_EFFECTS_MEMBER_H
#define BASIS_MEMBERS_EFFECTS_MEMBER_H

#include "maps/effects.h"
#include "members/member.h"

extern const member_kind EFFECTS_MEMBER;

/* Takes over the terms, and frees them after a failure. */
member effects_member_of(job *work, effect_sum *terms);

#endif
