#include "data/dates.h"

#include <math.h>

/* The calendar repeats after this many days, which are 400 years. */
static const double ERA_DAYS = 146097;

const double CYCLE_SECONDS[CYCLE_COUNT] = {DAY_SECONDS, 7 * DAY_SECONDS, 365.2425 * DAY_SECONDS};

double days_before(double year, double month) {
    /* Years that start in March have their leap day last. */
    double from_march = month > 2 ? month - 3 : month + 9, years = year - (month <= 2);
    /* From March, every five months have 153 days. 719468 lie between 0000-03-01 and 1970. */
    return 365 * years + floor(years / 4) - floor(years / 100) + floor(years / 400) +
           floor((153 * from_march + 2) / 5) - 719468;
}

double weekday_of(double days) {
    return days + 3 - 7 * floor((days + 3) / 7); /* 1970 began on a Thursday */
}

typedef struct period {
    double elapsed, length;
} period;

static double wrapped(double value, double length) {
    double rest = fmod(value, length);
    return rest < 0 ? rest + length : rest;
}

static period period_at(double seconds, time_cycle cycle) {
    /* 1970 began on a Thursday. */
    if (cycle != CYCLE_YEAR)
        return (period){wrapped(seconds + 3 * DAY_SECONDS, CYCLE_SECONDS[cycle]),
                        CYCLE_SECONDS[cycle]};
    double days = wrapped(seconds, ERA_DAYS * DAY_SECONDS) / DAY_SECONDS,
           year = 1969 + floor(days / 365.2425);
    while (days_before(year + 1, 1) <= days)
        year++;
    double first = days_before(year, 1);
    return (period){(days - first) * DAY_SECONDS, (days_before(year + 1, 1) - first) * DAY_SECONDS};
}

double time_phase(double seconds, time_cycle cycle) {
    period now = period_at(seconds, cycle);
    return now.elapsed >= now.length ? 0 : now.elapsed / now.length;
}

double time_phase_rate(double seconds, time_cycle cycle) {
    return 1 / period_at(seconds, cycle).length;
}
