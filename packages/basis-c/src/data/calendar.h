/* Days of the Gregorian calendar, and the rules by which holidays fall on them. */
#ifndef BASIS_DATA_CALENDAR_H
#define BASIS_DATA_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

enum { WEEKDAYS = 7, MONTH_DAYS = 31, YEAR_DAYS = 366 };

typedef struct calendar_day {
    int weekday;      /* 0 is Monday */
    int month;        /* from 0 */
    int month_day;    /* from 0, but a month's last day is always MONTH_DAYS − 1 */
    int year_day;     /* from 0, as in a leap year, so that a date keeps its number */
    int after_easter; /* days since this year's Western Easter Sunday; negative before it */
} calendar_day;

/* Of a finite time, in seconds since 1970. */
calendar_day calendar_day_of(double seconds);
/* The year_day on which a month from 0 to 12 starts. */
int month_start(int month);

/* Payloads store these numbers. */
typedef enum {
    /* Kinds 0 to 6 are that weekday, in the seven days from the year_day `day` on. So the fourth
     * Thursday of November is the Thursday from 22 November on. */
    HOLIDAY_DATE = WEEKDAYS, /* the year_day `day` */
    HOLIDAY_OBSERVED,        /* the weekday nearest to that date */
    HOLIDAY_EASTER,          /* `day` − EASTER_DAY days after Easter */
    HOLIDAY_KINDS
} holiday_kind;

enum { EASTER_DAY = YEAR_DAYS / 2 };

typedef struct holiday {
    uint16_t kind, day;
} holiday;

bool holiday_falls_on(holiday rule, calendar_day today);

#endif
