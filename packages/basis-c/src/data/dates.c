#include "data/dates.h"

#include <math.h>

#define DAY 86400.0

/* The calendar repeats after this many days, which are 400 years. */
static const double ERA_DAYS = 146097;

const double CYCLE_SECONDS[CYCLE_COUNT] = {DAY, 7 * DAY, 365.2425 * DAY};

/* From 1970 to the first of a month, which may be the thirteenth. */
static double days_before(double year, double month) {
    /* Years that start in March have their leap day last. */
    double from_march = month > 2 ? month - 3 : month + 9, years = year - (month <= 2);
    /* From March, every five months have 153 days. 719468 lie between 0000-03-01 and 1970. */
    return 365 * years + floor(years / 4) - floor(years / 100) + floor(years / 400) +
           floor((153 * from_march + 2) / 5) - 719468;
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
        return (period){wrapped(seconds + 3 * DAY, CYCLE_SECONDS[cycle]), CYCLE_SECONDS[cycle]};
    double days = wrapped(seconds, ERA_DAYS * DAY) / DAY, year = 1969 + floor(days / 365.2425);
    while (days_before(year + 1, 1) <= days)
        year++;
    double first = days_before(year, 1);
    return (period){(days - first) * DAY, (days_before(year + 1, 1) - first) * DAY};
}

double time_phase(double seconds, time_cycle cycle) {
    period now = period_at(seconds, cycle);
    return now.elapsed >= now.length ? 0 : now.elapsed / now.length;
}

double time_phase_rate(double seconds, time_cycle cycle) {
    return 1 / period_at(seconds, cycle).length;
}

/* NAN unless the text starts with that many digits, whose value is in the range. */
static double read_field(slice *text, size_t width, double low, double high) {
    slice start = {text->at, text->length < width ? 0 : width}, digits = slice_skip_digits(&start);
    double value = digits_value(digits);
    *text = slice_after(*text, digits.length);
    return digits.length == width && value >= low && value <= high ? value : NAN;
}

static double read_fraction(slice *text) {
    if (!slice_skip(text, ".") && !slice_skip(text, ","))
        return 0;
    slice digits = slice_skip_digits(text);
    double fraction = digits.length ? 0 : NAN;
    for (size_t i = digits.length; i-- > 0;)
        fraction = (fraction + (digits.at[i] - '0')) / 10;
    return fraction;
}

static double read_offset(slice *text) {
    slice_skip(text, " ");
    double sign = slice_skip(text, "+") ? 1 : slice_skip(text, "-") ? -1 : 0;
    if (sign == 0) {
        slice_skip_any(text, (const char *const[]){"Z", "z", "UTC", NULL});
        return 0;
    }
    double hours = read_field(text, 2, 0, 23);
    bool minutes = slice_skip(text, ":") || text->length;
    return sign * (3600 * hours + (minutes ? 60 * read_field(text, 2, 0, 59) : 0));
}

/* All that is left of the text, as a time of the day that starts at `midnight`. */
static double read_clock(slice text, double midnight) {
    double seconds = 3600 * read_field(&text, 2, 0, 23), fraction = 0;
    seconds += slice_skip(&text, ":") ? 60 * read_field(&text, 2, 0, 59) : NAN;
    if (slice_skip(&text, ":")) {
        seconds += read_field(&text, 2, 0, 60);
        fraction = read_fraction(&text);
    }
    seconds -= read_offset(&text);
    return text.length ? NAN : midnight + seconds + fraction;
}

double time_of_iso(slice text) {
    if (text.length > 2 && text.at[2] == ':')
        return read_clock(text, 0);
    double year = read_field(&text, 4, 0, 9999);
    double month = slice_skip(&text, "-") ? read_field(&text, 2, 1, 12) : NAN;
    double first = days_before(year, month), length = days_before(year, month + 1) - first;
    if (!text.length)
        return first * DAY;
    double day = slice_skip(&text, "-") ? read_field(&text, 2, 1, length) : NAN;
    double midnight = (first + day - 1) * DAY;
    if (!text.length)
        return midnight;
    return slice_skip_any(&text, (const char *const[]){"T", "t", " ", NULL})
               ? read_clock(text, midnight)
               : NAN;
}
