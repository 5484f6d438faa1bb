/* Times as seconds since 1970 on some clock, and the Gregorian calendar. Every day has 24 hours. */
#ifndef BASIS_DATA_DATES_H
#define BASIS_DATA_DATES_H

#include "base/text.h"

#define DAY_SECONDS 86400.0

typedef enum { CYCLE_DAY, CYCLE_WEEK, CYCLE_YEAR, CYCLE_COUNT } time_cycle;

/* A cycle's mean length. */
extern const double CYCLE_SECONDS[CYCLE_COUNT];

/* In [0, 1). The week starts on Monday. */
double time_phase(double seconds, time_cycle cycle);
/* The phase's derivative. */
double time_phase_rate(double seconds, time_cycle cycle);

/* The days from 1970 to the first of a month, which may be the thirteenth. */
double days_before(double year, double month);
/* Of a day that is counted from 1970. Monday is 0. */
double weekday_of(double days);

#endif
