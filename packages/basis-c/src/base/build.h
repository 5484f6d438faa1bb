/* The module behind @wlearn/basis/score only loads, predicts and explains. A linker drops the
 * functions that nothing calls, but not those that a table points to. */
#ifndef BASIS_BASE_BUILD_H
#define BASIS_BASE_BUILD_H

#include <stddef.h>

#ifdef BASIS_SCORING_ONLY
#define SCORING_ONLY 1
#else
#define SCORING_ONLY 0
#endif

/* For a table's entry that this module never calls. */
#define UNLESS_SCORING(function) (SCORING_ONLY ? NULL : function)

#endif
