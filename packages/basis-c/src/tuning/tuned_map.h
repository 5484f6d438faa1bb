/* Draws a plan's map, choosing the rows that SWIM's pairs and Nyström's landmarks come from. */
#ifndef BASIS_TUNING_TUNED_MAP_H
#define BASIS_TUNING_TUNED_MAP_H

#include "tuning/map_tuning.h"

/* `set` is the plan's resolved settings, or a trial variant of them. */
feature_map *draw_tuned_map(job *work, const map_tuning *chosen, const settings *set);

/* Whether the rows behind the units are chosen by their targets. */
bool units_see_targets(const map_tuning *chosen, const settings *set);

#endif
