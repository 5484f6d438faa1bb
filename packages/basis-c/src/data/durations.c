#include "data/durations.h"

#include <math.h>

#include "base/decimals.h"
#include "base/sizes.h"
#include "data/dates.h"

/* Whole seconds are summed apart from the fraction, as the bindings do, to get the same double. */
typedef struct span {
    double seconds, fraction;
} span;

/* Takes digits with any fraction. Its seconds are NAN if there are none. */
static span skip_amount(slice *text) {
    slice whole = slice_skip_digits(text), fraction = {text->at, 0};
    if (slice_skip(text, ".") || slice_skip(text, ","))
        fraction = slice_skip_digits(text);
    return (span){whole.length ? digits_value(whole) : NAN,
                  decimal_value(fraction, -(long)fraction.length)};
}

/* What follows the P. Java signs each part. */
static span read_iso(slice text) {
    const struct {
        const char *letter;
        bool after_t;
        double seconds;
    } parts[] = {{"Y", false, NAN},
                 {"M", false, NAN},
                 {"W", false, 7 * DAY_SECONDS},
                 {"D", false, DAY_SECONDS},
                 {"H", true, 3600},
                 {"M", true, 60},
                 {"S", true, 1}};
    span total = {0, 0};
    bool after_t = false, any = false;
    for (size_t p = 0; p < COUNT_OF(parts); p++) {
        after_t = after_t || (parts[p].after_t && slice_skip(&text, "T"));
        slice rest = text;
        double sign = slice_skip(&rest, "-") ? -1 : 1;
        span amount = skip_amount(&rest);
        if (after_t != parts[p].after_t || !slice_skip(&rest, parts[p].letter))
            continue;
        if (amount.seconds + amount.fraction != 0) {
            total.seconds += sign * amount.seconds * parts[p].seconds;
            total.fraction += sign * amount.fraction * parts[p].seconds;
        }
        text = rest;
        any = true;
    }
    return any && !text.length ? total : (span){NAN, 0};
}

/* Hours, minutes and seconds. With only two of them, it is not known which. */
static span read_clock(slice text) {
    slice hours = slice_skip_digits(&text);
    slice minutes = slice_skip(&text, ":") ? slice_skip_digits(&text) : slice_of("");
    span total = slice_skip(&text, ":") ? skip_amount(&text) : (span){NAN, 0};
    if (!hours.length || minutes.length != 2 || digits_value(minutes) > 59 || total.seconds > 59 ||
        text.length)
        return (span){NAN, 0};
    total.seconds += 3600 * digits_value(hours) + 60 * digits_value(minutes);
    return total;
}

static double seconds_of(span total, double sign) {
    double seconds = sign * total.seconds + sign * total.fraction;
    return isfinite(seconds) ? seconds + 0.0 : NAN;
}

double duration_of_text(slice text) {
    double sign = slice_skip(&text, "-") ? -1 : 1;
    if (slice_skip(&text, "P"))
        return seconds_of(read_iso(text), sign);
    slice rest = text, days = slice_skip_digits(&rest);
    if (!days.length || !slice_skip_any(&rest, (word_list){" days", " day", NULL}))
        return seconds_of(read_clock(text), sign);
    /* The sign belongs to the days alone: "-1 days +23:00:00" is an hour before. */
    span total = {rest.length ? NAN : 0, 0};
    if (slice_skip_any(&rest, (word_list){", ", " +", " ", NULL}))
        total = read_clock(rest);
    total.seconds += sign * digits_value(days) * DAY_SECONDS;
    return seconds_of(total, 1);
}
