/* The constants of a template in which some have a value per level, as k[run] has.
 *
 * Random starts would rarely suit all the levels at once. But given the shared constants, each
 * level is a small problem of its own. So the shared ones are first estimated with the levels
 * pooled, or from one level alone, since pooling can cancel a peak or a wave. Then each level's
 * constants are searched on its rows, and all are fitted together. */
#ifndef BASIS_SYMBOLIC_TEMPLATES_LEVELS_H
#define BASIS_SYMBOLIC_TEMPLATES_LEVELS_H

#include "symbolic/templates/constants.h"

/* As search_constants, which it is for a formula without levels. */
bool search_level_constants(job *work, const sym_settings *set, const sym_problem *problem,
                            tree_formula *formula, random_stream *stream);

#endif
