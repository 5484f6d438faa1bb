/* Dates and times as text: ISO 8601, and the ways in which people and spreadsheets write them. */
#ifndef BASIS_DATA_TIMESTAMPS_H
#define BASIS_DATA_TIMESTAMPS_H

#include "data/spellings.h"

typedef enum { DAY_FIRST, MONTH_FIRST, YEAR_FIRST, DATE_ORDERS } date_order;

/* All that one text can mean. A time without a date is on the first day of 1970. */
typedef struct timestamp {
    double clock[DATE_ORDERS]; /* whole seconds since 1970 as written; NAN in an impossible order */
    double fraction;           /* of a second */
    double offset;             /* seconds ahead of UTC; NAN if the text does not say */
    bool names_zone;           /* it ends in the like of [Europe/Paris] */
    bool has_short_year;       /* of two digits, which stand for 1950 to 2049 */
} timestamp;

/* False if a trimmed text is no date or time in any order. */
bool timestamp_of(slice text, timestamp *found);
/* Its clock in a column with this form; NAN if it has none, or several. */
double timestamp_clock(const timestamp *of, spelling_form form);
/* Seconds since 1970 in UTC, which a time without an offset is taken to be in. NAN unless the text
 * is in ISO 8601. */
double time_of_iso(slice text);

/* Such as 2008-09 or 2012/13: a year, and the end of the next. */
bool is_season(slice text);
/* Whether a person would take it for a date or a time, even if timestamp_of does not read it. */
bool looks_like_date(slice text);

#endif
