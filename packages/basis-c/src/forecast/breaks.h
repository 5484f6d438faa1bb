/* Finds the times at which a series' level jumped and stayed, as when a shop closed. */
#ifndef BASIS_FORECAST_BREAKS_H
#define BASIS_FORECAST_BREAKS_H

#include "forecast/history.h"

/* Numbers the segments of one series' points. Returns the number of breaks. */
size_t find_breaks(job *work, const history *past, history_point *points, size_t count);

#endif
