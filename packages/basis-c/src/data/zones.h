/* Time zones. The engine has no database of them, so a zone is the list of its clocks' changes. */
#ifndef BASIS_DATA_ZONES_H
#define BASIS_DATA_ZONES_H

#include "base/job.h"

/* As basis_column has it: an offset from UTC, then the instant of each change and the offset from
 * then on, all in whole seconds. Without values, it is UTC. */
typedef struct time_zone {
    const double *values;
    size_t changes;
} time_zone;

/* Morocco, which changes most often, has about 200 changes in all. */
enum { MAX_ZONE_CHANGES = 4096 };

bool zone_is_valid(time_zone zone);
/* In memory that zone_free releases. A zone whose offset is always 0 becomes UTC. */
time_zone zone_copy(job *work, time_zone zone);
void zone_free(time_zone zone);
bool zones_are_equal(time_zone a, time_zone b);
/* Whether clocks that were read in one of them can stand beside those of the other. */
bool zones_are_compatible(time_zone a, time_zone b);

double zone_offset(time_zone zone, double instant);
/* What the zone's clocks show at an instant. `written` is the offset that it came with. */
double zone_clock(time_zone zone, double instant, double written);
/* The reverse. A clock time that comes twice gives one of its two instants. */
double zone_instant(time_zone zone, double clock);

/* In scratch memory: the zone that keeps this standard offset in winter, by today's rule of summer
 * time in North America, Europe, Australia or New Zealand. UTC if none of them has the offset. */
time_zone zone_with_summer_time(job *work, double standard);

#endif
