/* Carries each series' level on beyond its last time. */
#ifndef BASIS_FORECAST_OUTLOOK_H
#define BASIS_FORECAST_OUTLOOK_H

#include "forecast/history.h"

/* In scratch memory. Horizons are in the history's time. */
typedef struct outlook {
    double *levels;       /* series × FORECAST_KNOTS: at each of FORECAST_HORIZONS */
    double *volatilities; /* per series: as in forecast_member.h */
    double growth;        /* likewise */
    /* Per point: its level as it was forecast from a random earlier time, and how much earlier. */
    double *past_forecasts, *past_horizons;
} outlook;

/* The width at which a mean of past points forecasts best. The points' levels are not read. */
double best_width(job *work, const history *past);
outlook outlook_of(job *work, const history *past, uint64_t seed);

#endif
