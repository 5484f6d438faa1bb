#include "data/numerals.h"

#include <math.h>

#include "base/decimals.h"

/* Months, days and hours are padded to two digits. Longer padding is that of a postcode or an id.
 */
enum { LONGEST_PADDED_NUMBER = 2 };

static word_list BOUNDS = {"<=", ">=", "<", ">", "≤", "≥", "~", "≈", NULL};
static word_list CURRENCIES = {"$",   "€",   "£",   "¥",   "￥",  "₹",   "₩",   "₽",   "₺",   "₪",
                               "₫",   "₴",   "₦",   "₱",   "฿",   "US$", "R$",  "A$",  "C$",  "NZ$",
                               "HK$", "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD",
                               "Rs.", "Rs",  "kr.", "kr",  "zł",  "Kč",  "円",  "元",  NULL};
/* Those that are told from the end of an id, such as seat 12A, even with no space before them. */
static word_list UNITS = {"k",  "K",  "M",  "g",  "kg",  "mg", "lb", "lbs", "oz", "m",   "km", "cm",
                          "mm", "mi", "ft", "in", "l",   "ml", "s",  "ms",  "h",  "min", "KB", "MB",
                          "GB", "TB", "W",  "kW", "kWh", "hp", "cc", "px",  "x",  NULL};

static bool starts_with_digit(slice text) {
    return text.length && is_digit(text.at[0]);
}

static bool is_separator(char c) {
    return c == '.' || c == ',' || c == ' ' || c == '\'';
}

/* Takes the digits and the separators between them. A point may also come first or last. */
static slice skip_body(slice *text) {
    const char *start = text->at;
    while (text->length) {
        slice rest = slice_after(*text, 1);
        char c = text->at[0];
        if (!is_digit(c) && !(is_separator(c) && starts_with_digit(rest)) &&
            !(c == '.' && text->at > start && !rest.length))
            break;
        *text = rest;
    }
    return (slice){start, (size_t)(text->at - start)};
}

/* The number of digits after the decimal mark, or −1 unless those before it are in no groups, in
 * groups of three, or in India's groups of two and then three. */
static long decimal_places(slice body, char mark) {
    bool padded = body.at[0] == '0';
    size_t leading = slice_skip_digits(&body).length, last = 3, middle = 0;
    for (char grouping = 0; body.length && body.at[0] != mark;) {
        bool first = !grouping;
        if (padded || leading < 1 || leading > 3 || (!first && body.at[0] != grouping) ||
            (!first && last != 3 && (last != 2 || grouping != ',')) || (middle && last != middle))
            return -1;
        middle = first ? 0 : last;
        grouping = body.at[0];
        body = slice_after(body, 1);
        last = slice_skip_digits(&body).length;
    }
    body = slice_after(body, body.length > 0);
    size_t places = slice_skip_digits(&body).length;
    return body.length || last != 3 ? -1 : (long)places;
}

static bool is_unit(slice word) {
    for (size_t i = 0; i < word.length; i++)
        if (!may_be_letter(word.at[i]) && (i == 0 || !strchr("/.23", word.at[i])))
            return false;
    return word.length < UNIT_BYTES && slice_is_utf8(word);
}

/* Takes a minus, or the brackets in which accounts put a loss. */
static bool skip_negation(slice *text) {
    if (text->length > 2 && text->at[0] == '(' && text->at[text->length - 1] == ')') {
        *text = slice_trimmed((slice){text->at + 1, text->length - 2});
        return true;
    }
    return slice_skip(text, "-");
}

/* Takes all that comes before the digits, and returns the number of negations among it. */
static int skip_prefix(slice *text, numeral *found) {
    found->is_bound = slice_skip_any(text, BOUNDS);
    *text = slice_trimmed(*text);
    int negations = slice_skip(text, "+") ? 0 : skip_negation(text);
    const char *start = text->at;
    found->is_money = !starts_with_digit(*text) && slice_skip_any(text, CURRENCIES);
    /* "EUR5" or "Rs12" may as well be an id. */
    if (found->is_money && text->at[-1] >= 'A' && !(text->at[-1] & 0x80) &&
        starts_with_digit(*text))
        *text = slice_of("");
    else if (found->is_money)
        memcpy(found->unit, start, (size_t)(text->at - start));
    else if (slice_skip(text, "%")) /* as in Turkish */
        found->unit[0] = '%';
    *text = slice_trimmed(*text);
    return negations + (found->unit[0] && skip_negation(text));
}

/* False unless all that follows the digits is a unit. */
static bool read_suffix(slice text, numeral *found) {
    slice unit = slice_trimmed(text);
    if (found->unit[0] || !unit.length)
        return false;
    found->is_money = slice_is_any(unit, CURRENCIES);
    bool apart =
        unit.length < text.length || found->has_point || found->has_comma || (unit.at[0] & 0x80);
    if (!found->is_money && !slice_is(unit, "%") &&
        !(is_unit(unit) && (apart || slice_is_any(unit, UNITS))))
        return false;
    memcpy(found->unit, unit.at, unit.length);
    return true;
}

static double value_of_word(slice text) {
    return slice_is_any_case(text, (word_list){"true", NULL})              ? 1
           : slice_is_any_case(text, (word_list){"false", NULL})           ? 0
           : slice_is_any_case(text, (word_list){"inf", "infinity", NULL}) ? INFINITY
                                                                           : NAN;
}

bool numeral_of(slice text, numeral *found) {
    char room[LONGEST_SPELLING];
    *found = (numeral){0};
    text = plain_characters(text, room);
    int negations = starts_with_digit(text) ? 0 : skip_prefix(&text, found);
    slice body = skip_body(&text);
    if (!body.length) {
        found->by_point = found->by_comma = (negations ? -1 : 1) * value_of_word(text);
        return !isnan(found->by_point) && !found->unit[0];
    }
    found->has_point = memchr(body.at, '.', body.length);
    found->has_comma = memchr(body.at, ',', body.length);
    found->ends_in_zero = body.at[body.length - 1] == '0';
    bool only_digits = !text.length && !found->has_point && !found->has_comma && !found->unit[0];
    long exponent = skip_exponent(&text);
    /* Ledgers put the minus last, but "1935-" is a period that has no end. */
    if (slice_is(text, "-") && (found->has_point || found->has_comma))
        negations++;
    else if (text.length && !read_suffix(text, found))
        return false;
    exponent -= found->unit[0] == '%' ? 2 : 0;
    long by_point = decimal_places(body, '.'), by_comma = decimal_places(body, ',');
    double sign = negations ? -1 : 1;
    found->by_point = by_point < 0 ? NAN : sign * decimal_value(body, exponent - by_point);
    found->by_comma = by_comma == by_point ? found->by_point
                      : by_comma < 0       ? NAN
                                           : sign * decimal_value(body, exponent - by_comma);
    found->is_code =
        only_digits && !negations &&
        (found->by_point >= 0x1p53 || (body.at[0] == '0' && body.length > LONGEST_PADDED_NUMBER));
    return negations <= 1 && (by_point >= 0 || by_comma >= 0);
}

double number_of_text(slice text, const spelling *spelt) {
    numeral found;
    if (!numeral_of(text, &found) || found.is_bound)
        return NAN;
    /* A column without a unit may hold amounts of any currency, but "12%" may be its 12 or its
     * 0.12. */
    if (found.unit[0] && strcmp(found.unit, spelt->unit) != 0 &&
        (spelt->unit[0] || !found.is_money))
        return NAN;
    /* Likewise, "15" among percentages may be 15% or 1500%. */
    if (spelt->unit[0] == '%' && !found.unit[0] && found.by_point != 0 && found.by_comma != 0)
        return NAN;
    bool by_comma = spelt->form == FORM_DECIMAL_COMMA || spelt->form == FORM_GROUPING_POINT;
    double own = by_comma ? found.by_comma : found.by_point,
           other = by_comma ? found.by_point : found.by_comma;
    /* Every column takes a plain number, and one that never had a comma takes any sure number. */
    if (isnan(own))
        return !found.has_comma || spelt->form == FORM_PLAIN ? other : NAN;
    bool new_grouping = spelt->form == FORM_PLAIN
                            ? found.has_comma
                            : spelt->form == FORM_DECIMAL_COMMA && found.has_point;
    return new_grouping && !isnan(other) ? NAN : own;
}
