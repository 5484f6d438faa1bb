#include "data/spellings.h"

#include "base/folding.h"
#include "base/sizes.h"

typedef const char *const word_list[];

/* Longer than "Wednesday, 30 September 2024 10:15:00.000000 GMT+01:00". */
enum { LONGEST_SPELLING = 64, LONGEST_UNIT = 10 };

static word_list SIGNS = {"-", "+", "−", "–", NULL};
static word_list BOUNDS = {"<=", ">=", "<", ">", "≤", "≥", "~", "≈", NULL};
static word_list CURRENCIES = {
    "$",    "€",    "£",    "¥",    "₹",    "₩",    "₽",    "₺",    "₪",   "US$", "R$",  "A$", "C$",
    "USD ", "EUR ", "GBP ", "CHF ", "JPY ", "INR ", "CAD ", "AUD ", "Rs.", "Rs ", "kr ", NULL};
/* Those that are told from the end of an id, such as seat 12A, even with no space before them. */
static word_list UNITS = {"k",  "K",  "M",  "g",  "kg",  "mg", "lb", "lbs", "oz", "m",   "km", "cm",
                          "mm", "mi", "ft", "in", "l",   "ml", "s",  "ms",  "h",  "min", "KB", "MB",
                          "GB", "TB", "W",  "kW", "kWh", "hp", "cc", "px",  "x",  NULL};
static word_list MONTHS = {"january",  "february", "march",  "april",     "may",
                           "june",     "july",     "august", "september", "october",
                           "november", "december", NULL};

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80);
}

static bool is_among(slice word, const char *const *words) {
    while (*words && !slice_is(word, *words))
        words++;
    return *words != NULL;
}

/* The mark before a further run of digits, or 0. */
static char skip_separator(slice *text) {
    slice rest = *text;
    char mark = slice_skip_space(&rest)                              ? ' '
                : slice_skip_any(&rest, (word_list){"'", "’", NULL}) ? '\''
                : slice_skip_any(&rest, (word_list){".", ",", NULL}) ? text->at[0]
                                                                     : 0;
    if (!mark || !rest.length || !is_digit(rest.at[0]))
        return 0;
    *text = rest;
    return mark;
}

/* Digits in groups of three, or of two as in India, then perhaps a fraction and an exponent. */
static bool skip_numeral(slice *text, bool *punctuated) {
    size_t leading = slice_skip_digits(text).length;
    char grouping = 0, mark;
    while ((mark = skip_separator(text))) {
        size_t length = slice_skip_digits(text).length;
        bool group = leading >= 1 && leading <= 3 && (!grouping || mark == grouping) &&
                     (length == 3 || (length == 2 && mark == ','));
        *punctuated = true;
        if (!group && (mark == grouping || (mark != '.' && mark != ',')))
            return false;
        if (!group)
            break;
        grouping = mark;
    }
    slice rest = *text;
    if (slice_skip_any(&rest, (word_list){"e", "E", NULL}) &&
        (slice_skip_any(&rest, SIGNS) || *punctuated) && slice_skip_digits(&rest).length)
        *text = rest;
    return leading || *punctuated;
}

static bool is_unit(slice word) {
    for (size_t i = 0; i < word.length; i++)
        if (!is_letter(word.at[i]) && (i == 0 || !strchr("/.23", word.at[i])))
            return false;
    return word.length <= LONGEST_UNIT;
}

static bool is_number(slice text) {
    if (text.length > 2 && text.at[0] == '(' && text.at[text.length - 1] == ')')
        text = (slice){text.at + 1, text.length - 2};
    slice_skip_any(&text, BOUNDS);
    slice_skip_any(&text, SIGNS);
    slice_skip_any(&text, CURRENCIES);
    slice_skip_space(&text);
    slice_skip_any(&text, SIGNS);
    bool punctuated = false;
    if (!skip_numeral(&text, &punctuated))
        return false;
    bool spaced = slice_skip_space(&text);
    if (!text.length || is_among(text, (word_list){"%", "$", "-", "+", ".", NULL}))
        return true;
    return is_unit(text) && (spaced || punctuated || (text.at[0] & 0x80) || is_among(text, UNITS));
}

bool reads_as_number(slice text) {
    char room[LONGEST_SPELLING];
    /* Full-width digits fold to fewer bytes. Otherwise the case of a unit or a currency counts. */
    slice folded = text.length <= LONGEST_SPELLING ? (slice){room, slice_fold(text, room)} : text;
    return is_number(text) || (folded.length < text.length && is_number(folded));
}

static bool is_day_and_month(slice a, slice b) {
    double first = digits_value(a), second = digits_value(b);
    return a.length <= 2 && b.length <= 2 && first >= 1 && second >= 1 && first <= 31 &&
           second <= 31 && (first <= 12 || second <= 12);
}

static bool is_year(slice digits) {
    return digits.length == 4 && digits_value(digits) >= 1000 && digits_value(digits) < 2200;
}

/* Such as 1/2/24, 2024.01.02 10:00, 01/2024, 2024-Q1 and 9:30 PM. */
static bool is_date_in_digits(slice text) {
    slice first = slice_skip_digits(&text), one = slice_of("1");
    if (!first.length || !text.length)
        return false;
    if (is_year(first) && slice_skip_any(&text, (word_list){"Q", "-Q", " Q", "W", "-W", NULL}))
        return slice_skip_digits(&text).length && !text.length;
    char mark[] = {text.at[0], 0};
    text = slice_after(text, 1);
    slice second = slice_skip_digits(&text);
    if (mark[0] == ':')
        return first.length <= 3 && second.length == 2 && digits_value(second) < 60;
    if (mark[0] == 'T')
        return first.length == 8 && second.length >= 4;
    if (!strchr("/-.", mark[0]))
        return false;
    if (!slice_skip(&text, mark))
        return !text.length && (is_year(first) ? is_day_and_month(second, slice_of("31"))
                                               : is_year(second) && is_day_and_month(first, one));
    slice third = slice_skip_digits(&text);
    if (text.length && !strchr(" T,", text.at[0]))
        return false;
    return is_year(first)
               ? is_day_and_month(second, third)
               : is_day_and_month(first, second) && (third.length == 2 || is_year(third));
}

static bool is_month(slice word) {
    for (const char *const *month = MONTHS; *month; month++)
        if (word.length >= 3 && strncmp(*month, word.at, word.length) == 0)
            return true;
    return false;
}

/* An English month beside a number, or any word between a day and a year. */
static bool is_date_in_words(slice text) {
    size_t months = 0, numbers = 0, long_words = 0;
    bool day = false, word_after_day = false, year_last = false;
    while (text.length) {
        slice digits = slice_skip_digits(&text), word = {text.at, 0};
        while (!digits.length && word.length < text.length && is_letter(text.at[word.length]))
            word.length++;
        text = slice_after(text, digits.length ? 0 : max_size(1, word.length));
        if (digits.length) {
            day |=
                numbers++ == 0 && !months && !long_words && is_day_and_month(digits, slice_of("1"));
            year_last = numbers == 2 && word_after_day && is_year(digits) && !text.length;
        } else if (word.length) {
            bool weekday = word.length > 3 && slice_is(slice_after(word, word.length - 3), "day");
            months += is_month(word);
            long_words += word.length > 3 && !weekday && !is_month(word);
            word_after_day |= day && word.length >= 3;
        }
    }
    return (months == 1 && numbers && !long_words) || (year_last && long_words <= 1);
}

bool reads_as_date(slice text) {
    char room[LONGEST_SPELLING];
    if (text.length > LONGEST_SPELLING)
        return false;
    slice folded = {room, slice_fold(text, room)};
    return is_date_in_digits(text) || is_date_in_digits(folded) || is_date_in_words(folded);
}
