#include "data/timestamps.h"

#include <math.h>

#include "base/decimals.h"
#include "base/folding.h"
#include "base/sizes.h"
#include "data/dates.h"

/* English, German, French, Spanish, Portuguese, Italian and Dutch, with accents as folding leaves
 * them. */
static const char *const MONTHS[] = {
    " january januar ja\u0308nner janvier enero janeiro gennaio januari",
    " february februar fe\u0301vrier fevrier febrero fevereiro febbraio februari",
    " march ma\u0308rz mrz mars marzo marc\u0327o maart mrt",
    " april avril abril aprile",
    " may mai mayo maio maggio mei",
    " june juni juin junio junho giugno",
    " july juli juillet julio julho luglio",
    " august aou\u0302t aout agosto augustus",
    " september septembre septiembre setembro settembre",
    " october oktober octobre octubre outubro ottobre",
    " november novembre noviembre novembro",
    " december dezember de\u0301cembre decembre diciembre dezembro dicembre"};
static const char WEEKDAYS[] = " monday tuesday wednesday thursday friday saturday sunday";
static word_list FILLERS = {"st", "nd", "rd", "th", "er", "of", "de", "del", "at", "t", NULL};
static word_list YEAR_SIGNS = {"年", "년", NULL};
static word_list OTHER_SIGNS = {"月", "日", "월", "일", NULL};

/* Longer than "Wednesday, 30 September 2024 10:15:00.000000 GMT+01:00 (Central European Time)". */
enum { LONGEST_DATE = 100 };

/* NAN unless the text starts with that many digits, whose value is in the range. */
static double read_field(slice *text, size_t width, double low, double high) {
    slice start = {text->at, text->length < width ? 0 : width}, digits = slice_skip_digits(&start);
    double value = digits_value(digits);
    *text = slice_after(*text, digits.length);
    return digits.length == width && value >= low && value <= high ? value : NAN;
}

static size_t digits_ahead(slice text) {
    return slice_skip_digits(&text).length;
}

/* Counted from 1970; NAN if there is no such day. */
static double day_of(double year, double month, double day) {
    double first = days_before(year, month);
    bool exists =
        month >= 1 && month <= 12 && day >= 1 && first + day <= days_before(year, month + 1);
    return exists ? first + day - 1 : NAN;
}

/* Ids also come as digits with a dash between them, so most forms need a likely year. */
static bool is_likely_year(double year) {
    return year >= 1600 && year < 2300;
}

/* Takes the offset from UTC, and the name of a zone. False if anything else is left. */
static bool read_zone(slice text, timestamp *found) {
    slice_skip(&text, " ");
    if (slice_skip_any(&text, (word_list){"Z", "z", "UTC", "utc", "gmt", NULL}))
        found->offset = 0;
    double sign = slice_skip(&text, "+") ? 1 : slice_skip(&text, "-") ? -1 : 0;
    if (sign != 0) {
        double seconds = 3600 * read_field(&text, 2, 0, 23);
        for (double unit = 60; unit >= 1 && (slice_skip(&text, ":") || digits_ahead(text));
             unit /= 60)
            seconds += unit * read_field(&text, 2, 0, 59);
        if (isnan(found->offset = sign * seconds + 0.0))
            return false;
    }
    if (!text.length)
        return true;
    char last = text.at[text.length - 1];
    found->names_zone = text.at[0] == '[' && last == ']';
    /* JavaScript prints the zone's name after the offset, and Go repeats UTC. */
    return found->names_zone ||
           (sign != 0 && (slice_is(text, " UTC") || (slice_skip(&text, " (") && last == ')')));
}

/* All that is left of the text, as seconds since midnight. `compact` allows 10, 1030 and 103000. */
static double read_clock(slice text, bool compact, timestamp *found) {
    double hours = read_field(&text, !compact && digits_ahead(text) == 1 ? 1 : 2, 0, 24);
    double seconds = 0, unit = 3600;
    while (unit > 1 && (slice_skip(&text, ":") || (compact && digits_ahead(text)))) {
        unit /= 60;
        seconds += unit * read_field(&text, 2, 0, unit == 1 ? 60 : 59);
    }
    if ((compact || unit == 1) && (slice_skip(&text, ".") || slice_skip(&text, ","))) {
        slice digits = slice_skip_digits(&text);
        found->fraction = unit * decimal_value(digits, -(long)digits.length);
        seconds += digits.length ? 0 : NAN;
    }
    bool morning = slice_skip_any(&text, (word_list){" am", "am", " a.m.", NULL});
    bool afternoon = !morning && slice_skip_any(&text, (word_list){" pm", "pm", " p.m.", NULL});
    if (morning || afternoon)
        hours = hours <= 12 ? fmod(hours, 12) + 12 * afternoon : NAN;
    else if (!compact && unit == 3600)
        return NAN;
    seconds += 3600 * hours;
    return (hours < 24 || seconds == DAY_SECONDS) && read_zone(text, found) ? seconds : NAN;
}

/* A week belongs to the year of its Thursday. */
static double read_week_date(slice *text, double year) {
    double fourth = days_before(year, 1) + 3;
    double monday = fourth - weekday_of(fourth) + 7 * (read_field(text, 2, 1, 53) - 1);
    double weekday = slice_skip(text, "-") || digits_ahead(*text) ? read_field(text, 1, 1, 7) : 1;
    return monday + 3 < days_before(year + 1, 1) ? monday + weekday - 1 : NAN;
}

/* A day, a week, a month or a quarter, as the day on which it starts. */
static double read_iso_date(slice *text) {
    double year = read_field(text, 4, 0, 9999), likely = is_likely_year(year) ? year : NAN;
    bool dashed = slice_skip(text, "-");
    size_t digits = digits_ahead(*text);
    if (slice_skip_any(text, (word_list){"W", " W", NULL}))
        return read_week_date(text, likely);
    if (slice_skip_any(text, (word_list){"Q", " Q", NULL}))
        return day_of(likely, 3 * read_field(text, 1, 1, 4) - 2, 1);
    if (digits == 3) {
        double first = days_before(likely, 1);
        return first + read_field(text, 3, 1, days_before(likely + 1, 1) - first) - 1;
    }
    double month = read_field(text, 2, 1, 12);
    if (dashed && !text->length)
        return day_of(year, month, 1);
    return dashed == slice_skip(text, "-")
               ? day_of(dashed ? year : likely, month, read_field(text, 2, 1, 31))
               : NAN;
}

static double read_iso(slice text, timestamp *found) {
    if (text.length > 2 && text.at[2] == ':')
        return text.at[0] == '2' && text.at[1] == '4' ? NAN : read_clock(text, false, found);
    double midnight = DAY_SECONDS * read_iso_date(&text);
    if (isnan(midnight) || !text.length)
        return midnight;
    bool compact = slice_skip(&text, "T") || slice_skip(&text, "t");
    if (compact || slice_skip(&text, " "))
        return midnight + read_clock(text, compact, found);
    return text.at[0] == '[' && read_zone(text, found) ? midnight : NAN;
}

/* Whether the word has three letters or more, and one of the names starts with it. */
static bool abbreviates(slice word, const char *names) {
    for (; word.length >= 3 && (names = strchr(names, ' ')); names++)
        if (strncmp(names + 1, word.at, word.length) == 0)
            return true;
    return false;
}

/* From 1; or 0 if it is no month, or could be two. */
static size_t month_of(slice word) {
    size_t found = 0, count = 0;
    for (size_t month = 0; month < COUNT_OF(MONTHS); month++)
        if (abbreviates(word, MONTHS[month]))
            found = month + 1, count++;
    return count == 1 ? found : 0;
}

static slice skip_word(slice *text) {
    slice word = {text->at, 0};
    while (word.length < text->length && may_be_letter(text->at[word.length]))
        word.length++;
    *text = slice_after(*text, word.length);
    return word;
}

static bool starts_with_clock(slice text) {
    size_t digits = slice_skip_digits(&text).length;
    return digits >= 1 && digits <= 2 &&
           (slice_skip(&text, ":") ||
            slice_is_any(slice_trimmed(text), (word_list){"am", "pm", NULL}));
}

typedef struct date_field {
    double value;
    size_t digits; /* 0 for the name of a month */
    char mark;     /* what first follows it; 'y' for 年, and the like */
} date_field;

/* Takes up to three fields, and stops at a time of day. Returns their number; 0 at an unknown word.
 */
static size_t read_fields(slice *text, date_field fields[3]) {
    size_t count = 0;
    while (text->length) {
        slice rest = *text, digits = slice_skip_digits(&rest);
        if (count == 3 ? digits.length > 0 : starts_with_clock(*text))
            break;
        slice word = digits.length ? slice_of("") : skip_word(&rest);
        size_t month = month_of(word);
        char mark = 0;
        if (digits.length || (month && count < 3)) {
            fields[count++] =
                (date_field){month ? (double)month : digits_value(digits), digits.length, 0};
        } else if (slice_is_any(word, YEAR_SIGNS) || slice_is_any(word, OTHER_SIGNS)) {
            mark = slice_is_any(word, YEAR_SIGNS) ? 'y' : 'o';
        } else if (!word.length && strchr(" /.,-':", rest.at[0])) {
            mark = rest.at[0];
            rest = slice_after(rest, 1);
            if (mark == '/' && slice_skip(&rest, "-")) /* 3/-9/1848 has a code for an unknown day */
                return 0;
        } else if (!slice_is_any(word, FILLERS) && !abbreviates(word, WEEKDAYS)) {
            return 0;
        }
        if (count && !fields[count - 1].mark)
            fields[count - 1].mark = mark;
        *text = rest;
    }
    return count;
}

/* Years of two digits follow RFC 5280. */
static double year_of(date_field field) {
    if (field.digits == 2 && field.mark != 'y') /* 年 may count the years of an emperor */
        return field.value + (field.value < 50 ? 2000 : 1900);
    return field.digits == 4 && is_likely_year(field.value) ? field.value : NAN;
}

static double day_of_fields(date_field year, date_field month, date_field day) {
    bool fit = month.digits <= 2 && day.digits >= 1 && day.digits <= 2;
    return fit ? day_of(year_of(year), month.value, day.value) : NAN;
}

/* Such as Jan 2024, Jan-24, 01/2024, 2024/01 and 2024年1月. */
static double first_of_month(date_field a, date_field b) {
    date_field year = a.digits == 4 ? a : b, month = a.digits == 4 ? b : a;
    bool sure = year.digits == 4
                    ? !month.digits || a.mark == 'y' || (a.mark == '/' && month.digits == 2) ||
                          (a.mark == '-' && b.digits == 4 && month.digits == 2)
                    : !month.digits && (a.mark == '-' || a.mark == '\'');
    return sure ? day_of_fields(year, month, (date_field){1, 1, 0}) : NAN;
}

/* The day in each order. They are all the same if the fields show their order. */
static void order_fields(const date_field *f, size_t count, double days[DATE_ORDERS]) {
    bool named = count == 3 && (!f[0].digits || !f[1].digits);
    if (count < 2 || (count == 3 && !named && f[0].mark != 'y' &&
                      (f[0].mark != f[1].mark || !f[0].mark || !strchr("/.-", f[0].mark)))) {
        days[DAY_FIRST] = days[MONTH_FIRST] = days[YEAR_FIRST] = NAN;
        return;
    }
    days[DAY_FIRST] = count == 2         ? first_of_month(f[0], f[1])
                      : f[0].digits == 4 ? day_of_fields(f[0], f[1], f[2])
                      : f[0].digits == 0 ? day_of_fields(f[2], f[0], f[1])
                                         : day_of_fields(f[2], f[1], f[0]);
    days[MONTH_FIRST] = days[YEAR_FIRST] = days[DAY_FIRST];
    if (count == 2 || f[0].digits == 4 || f[0].digits == 0 || (named && f[2].digits == 4))
        return;
    days[MONTH_FIRST] = named ? NAN : day_of_fields(f[2], f[0], f[1]);
    days[YEAR_FIRST] = day_of_fields(f[0], f[1], f[2]);
    if (f[0].mark == 'y')
        days[DAY_FIRST] = days[MONTH_FIRST] = NAN;
}

/* Takes a folded text. */
static void read_other_forms(slice text, timestamp *found) {
    double days[DATE_ORDERS] = {0}, seconds = 0;
    date_field fields[3];

    if (slice_skip(&text, "q")) {
        double month = 3 * read_field(&text, 1, 1, 4) - 2;
        slice_skip_any(&text, (word_list){" ", "-", "/", NULL});
        double year = read_field(&text, 4, 0, 9999);
        days[0] = days[1] = days[2] =
            is_likely_year(year) && !text.length ? day_of(year, month, 1) : NAN;
    } else if (!starts_with_clock(text)) {
        size_t count = read_fields(&text, fields);
        order_fields(fields, count < 3 && text.length ? 0 : count, days);
        found->has_short_year = count > 1 && fields[0].digits != 4 && fields[count - 1].digits != 4;
    } else if (digits_value((slice){text.at, digits_ahead(text)}) > 23) {
        seconds = NAN;
    }
    if (text.length)
        seconds += read_clock(text, false, found);
    for (date_order order = 0; order < DATE_ORDERS; order++)
        found->clock[order] = days[order] * DAY_SECONDS + seconds;
}

/* Empty if it is too long to be a date. */
static slice folded_date(slice text, char room[FOLD_GROWTH * LONGEST_DATE]) {
    char plain[LONGEST_SPELLING];
    return text.length > LONGEST_DATE ? slice_of("")
                                      : slice_fold(plain_characters(text, plain), room);
}

bool timestamp_of(slice text, timestamp *found) {
    char room[FOLD_GROWTH * LONGEST_DATE];
    *found = (timestamp){.offset = NAN};
    double clock = found->clock[0] = found->clock[1] = found->clock[2] = read_iso(text, found);
    if (!isnan(clock))
        return true;
    *found = (timestamp){{NAN, NAN, NAN}, .offset = NAN};
    slice folded = folded_date(text, room);
    if (folded.length)
        read_other_forms(folded, found);
    return !isnan(found->clock[0]) || !isnan(found->clock[1]) || !isnan(found->clock[2]);
}

double timestamp_clock(const timestamp *of, spelling_form form) {
    if (form >= FORM_DAY_FIRST)
        return of->clock[form - FORM_DAY_FIRST];
    /* These pass over NAN. */
    double low = fmin(of->clock[0], fmin(of->clock[1], of->clock[2]));
    return low == fmax(of->clock[0], fmax(of->clock[1], of->clock[2])) ? low : NAN;
}

double time_of_iso(slice text) {
    timestamp found = {.offset = NAN};
    double clock = digits_ahead(text) < text.length ? read_iso(text, &found) : NAN;
    if (isnan(found.offset))
        return found.names_zone ? NAN : clock + found.fraction;
    return clock - found.offset + found.fraction;
}

bool is_season(slice text) {
    double year = read_field(&text, 4, 0, 9999);
    return slice_skip_any(&text, (word_list){"-", "/", "–", NULL}) &&
           read_field(&text, 2, 0, 99) == fmod(year + 1, 100) && !text.length;
}

/* Three fields before anything else, a clock, or some word between a day and a year. */
bool looks_like_date(slice text) {
    char room[FOLD_GROWTH * LONGEST_DATE];
    timestamp found;
    if (digits_ahead(text) < text.length && timestamp_of(text, &found))
        return true;
    slice rest = folded_date(text, room), first = slice_skip_digits(&rest);
    if (!first.length || !rest.length)
        return false;
    if (slice_skip(&rest, ":"))
        return first.length <= 3 && !isnan(read_field(&rest, 2, 0, 59));
    char mark[] = {rest.at[0], 0};
    slice_skip_any(&rest, (word_list){". ", " ", ".", "-", "/", NULL});
    slice second = slice_skip_digits(&rest);
    bool worded = !second.length && skip_word(&rest).length >= 3;
    if (worded ? !slice_skip_any(&rest, (word_list){". ", " ", "-", NULL})
               : !second.length || second.length > 2 || mark[0] == ' ' || !slice_skip(&rest, mark))
        return false;
    slice third = slice_skip_digits(&rest), year = first.length == 4 ? first : third,
          day = first.length == 4 ? third : first;
    return year.length == 4 && is_likely_year(digits_value(year)) && day.length &&
           day.length <= 2 && digits_value(day) <= 31 &&
           (!rest.length || strchr(" t,", rest.at[0]));
}
