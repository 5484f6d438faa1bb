/* Times as seconds since 1970 in UTC, on the Gregorian calendar. No machine's zone is involved. */
#ifndef BASIS_DATA_DATES_H
#define BASIS_DATA_DATES_H

#include "base/text.h"

typedef enum { CYCLE_DAY, CYCLE_WEEK, CYCLE_YEAR, CYCLE_COUNT } time_cycle;

/* A cycle's mean length. */
extern const double CYCLE_SECONDS[CYCLE_COUNT];

/* In [0, 1). The week starts on Monday. */
double time_phase(double seconds, time_cycle cycle);
/* The phase's derivative. */
double time_phase_rate(double seconds, time_cycle cycle);

/* NAN unless the text is YYYY-MM, YYYY-MM-DD with an optional time and offset, or hh:mm[:ss]. */
double time_of_iso(slice text);

#endif
