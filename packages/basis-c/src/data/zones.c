#include "data/zones.h"

#include <math.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "data/dates.h"

static const double HOUR = 3600;

static size_t value_count(time_zone zone) {
    return zone.values ? 2 * zone.changes + 1 : 0;
}

bool zone_is_valid(time_zone zone) {
    bool valid = zone.changes <= MAX_ZONE_CHANGES;
    for (size_t i = 0; valid && i < value_count(zone); i++) {
        double value = zone.values[i];
        valid = value == floor(value) && fabs(value) < (i % 2 ? 1e12 : DAY_SECONDS) &&
                (i % 2 == 0 || i == 1 || value > zone.values[i - 2]);
    }
    return valid;
}

time_zone zone_copy(job *work, time_zone zone) {
    if (!zone.values || (zone.changes == 0 && zone.values[0] == 0))
        return (time_zone){0};
    const double *values = memory_copy(work, zone.values, value_count(zone), sizeof *values);
    return (time_zone){values, values ? zone.changes : 0};
}

void zone_free(time_zone zone) {
    memory_free((double *)zone.values);
}

bool zones_are_equal(time_zone a, time_zone b) {
    bool same = value_count(a) == value_count(b);
    for (size_t i = 0; same && i < value_count(a); i++)
        same = a.values[i] == b.values[i];
    return same;
}

/* Parts of one table may each have seen only the winter's offset, or only the summer's. */
bool zones_are_compatible(time_zone a, time_zone b) {
    if (a.changes && b.changes)
        return zones_are_equal(a, b);
    time_zone other = a.changes ? a : b;
    double fixed = zone_offset(a.changes ? b : a, 0);
    for (size_t i = 1; i <= other.changes; i++)
        if (other.values[2 * i] == fixed)
            return true;
    double apart = fabs(zone_offset(other, 0) - fixed);
    return !other.changes && (apart == 0 || apart == HOUR);
}

double zone_offset(time_zone zone, double instant) {
    size_t passed = 0, high = zone.changes;
    while (zone.values && passed < high) {
        size_t middle = passed + (high - passed) / 2;
        if (zone.values[2 * middle + 1] <= instant)
            passed = middle + 1;
        else
            high = middle;
    }
    return zone.values ? zone.values[2 * passed] : 0;
}

/* A zone without changes is known only by an offset that training had. A time that is written an
 * hour from that is then taken to be past a change of the clocks, unless it is in UTC. */
double zone_clock(time_zone zone, double instant, double written) {
    double offset = zone_offset(zone, instant);
    bool changed = zone.values && !zone.changes && written != 0 && fabs(written - offset) == HOUR;
    return instant + (changed ? written : offset);
}

double zone_instant(time_zone zone, double clock) {
    return clock - zone_offset(zone, clock - zone_offset(zone, clock));
}

/* The first Sunday from this day of the month on, at this hour of standard time or of UTC. */
typedef struct yearly_change {
    double month, day, hour;
} yearly_change;

static const struct {
    double west, east; /* the range of standard offsets, in hours */
    int first_year;
    bool in_utc;
    yearly_change forward, back;
} SUMMER_TIMES[] = {{-10, -3, 2007, false, {3, 8, 2}, {11, 1, 1}},
                    {-1, 2, 1996, true, {3, 25, 1}, {10, 25, 1}},
                    {9.5, 10, 2007, false, {10, 1, 2}, {4, 1, 2}},
                    {12, 12, 2007, false, {9, 24, 2}, {4, 1, 2}}};

/* As far as the bindings list a named zone's changes. */
enum { LAST_YEAR = 2099 };

static double time_of_change(yearly_change change, double year) {
    double day = days_before(year, change.month) + change.day - 1;
    return (day + 6 - weekday_of(day)) * DAY_SECONDS + change.hour * HOUR;
}

time_zone zone_with_summer_time(job *work, double standard) {
    for (size_t r = 0; r < COUNT_OF(SUMMER_TIMES); r++) {
        if (standard < SUMMER_TIMES[r].west * HOUR || standard > SUMMER_TIMES[r].east * HOUR)
            continue;
        size_t changes = 2 * (size_t)(LAST_YEAR + 1 - SUMMER_TIMES[r].first_year);
        double *values = scratch_doubles(work, 2 * changes + 1, 1), *next = values;
        if (!values)
            break;
        yearly_change forward = SUMMER_TIMES[r].forward, back = SUMMER_TIMES[r].back;
        double shift = SUMMER_TIMES[r].in_utc ? 0 : standard;
        *next++ = standard;
        for (int year = SUMMER_TIMES[r].first_year; year <= LAST_YEAR; year++) {
            *next++ = time_of_change(forward, year) - shift;
            *next++ = standard + HOUR;
            *next++ = time_of_change(back, year + (back.month < forward.month)) - shift;
            *next++ = standard;
        }
        return (time_zone){values, changes};
    }
    return (time_zone){0};
}
