#include "data/calendar.h"

#include <math.h>

/* Weekdays and leap years repeat every 400 years, but Easter does not. No table has dates this many
 * days from 1970, and the limit keeps the arithmetic within an int. */
static const double MAX_DAYS = 7e5;
/* From Monday, 1 January of the year 1, to 1970. */
enum { DAYS_BEFORE_1970 = 719162, LEAP_DAY = 59 };

int month_start(int month) {
    static const short STARTS[] = {0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366};
    return STARTS[month];
}

static int days_before_year(int year) {
    int past = year - 1;
    return 365 * past + past / 4 - past / 100 + past / 400;
}

/* As a year_day, by the anonymous Gregorian algorithm (Nature, 1876). */
static int easter_of(int year) {
    int golden = year % 19, century = year / 100, rest = year % 100;
    int drift = (century - (century + 8) / 25 + 1) / 3;
    int moon = (19 * golden + century - century / 4 - drift + 15) % 30;
    int to_sunday = (32 + 2 * (century % 4) + 2 * (rest / 4) - moon - rest % 4) % 7;
    int too_late = (golden + 11 * moon + 22 * to_sunday) / 451;
    return month_start(2) + 21 + moon + to_sunday - 7 * too_late;
}

calendar_day calendar_day_of(double seconds) {
    int days = (int)fmax(-MAX_DAYS, fmin(floor(seconds / 86400), MAX_DAYS)) + DAYS_BEFORE_1970;
    int year = days / 366 + 1;
    year += (days - days_before_year(year)) / 366;
    while (days_before_year(year + 1) <= days)
        year++;
    int passed = days - days_before_year(year);
    int skipped = days_before_year(year + 1) - days_before_year(year) == 365;
    int year_day = passed + skipped * (passed >= LEAP_DAY), month = year_day / MONTH_DAYS;
    month += year_day >= month_start(month + 1);
    bool last = year_day + 1 == month_start(month + 1) || (skipped && year_day + 1 == LEAP_DAY);
    return (calendar_day){days % WEEKDAYS, month,
                          last ? MONTH_DAYS - 1 : year_day - month_start(month), year_day,
                          passed - (easter_of(year) - skipped)};
}

bool holiday_falls_on(holiday rule, calendar_day today) {
    enum { MONDAY = 0, FRIDAY = 4 };
    int since = today.year_day - rule.day;
    since += since < 0 ? YEAR_DAYS : 0;
    switch (rule.kind) {
    case HOLIDAY_DATE:
        return since == 0;
    case HOLIDAY_OBSERVED:
        return since == 0   ? today.weekday <= FRIDAY
               : since == 1 ? today.weekday == MONDAY
                            : since == YEAR_DAYS - 1 && today.weekday == FRIDAY;
    case HOLIDAY_EASTER:
        return today.after_easter + EASTER_DAY == rule.day;
    default:
        return today.weekday == rule.kind && since < WEEKDAYS;
    }
}
