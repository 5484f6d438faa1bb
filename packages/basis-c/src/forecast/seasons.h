/* Keeps each series' own seasons out of its level. */
#ifndef BASIS_FORECAST_SEASONS_H
#define BASIS_FORECAST_SEASONS_H

#include "forecast/history.h"

/* Adds a rough yearly pattern for each series to the rows' profile, and measures the history. If no
 * pattern repeats, the history's year becomes 0. */
void history_measure_seasons(job *work, history *past, const folded_targets *on, double *profile);

/* Follows what a fitted profile misses of each series' seasons, as they change over the years. Adds
 * that to the profile, as earlier years predicted it, and measures the history. In scratch memory.
 */
typedef struct season_updates {
    double *latest;   /* series × MONTHS: what to add to u from now on; NULL if nothing helps */
    double *by_point; /* what was added to each point's u */
} season_updates;

season_updates history_update_seasons(job *work, history *past, const folded_targets *on,
                                      double *profile);

#endif
