#include "data/spellings.h"

/* What spreadsheets, R, pandas, SAS, SQL and people write. */
static word_list GAPS = {"?",       "-",       "--",      "–",         "—",    ".",   "..",
                         "na",      "n/a",     "n.a.",    "nan",       "-nan", "nat", "null",
                         "none",    "missing", "unknown", "undefined", "<na>", "\\n", "#n/a",
                         "#div/0!", "#value!", "#num!",   "#ref!",     NULL};

bool is_gap_text(slice text) {
    return !text.length || (!is_digit(text.at[text.length - 1]) && slice_is_any_case(text, GAPS));
}

bool is_gap_mark(slice text) {
    return is_gap_text(text) &&
           !slice_is_any_case(text, (word_list){"none", "unknown", "missing", "undefined", NULL}) &&
           !slice_is_any(text, (word_list){"Nan", "Nat", "NAT", "nat", NULL});
}

/* The marks of direction around numbers in Arabic and Hebrew, and the last byte of a DOS file. */
static bool is_invisible(int32_t point) {
    return point == 0x200E || point == 0x200F || (point >= 0x202A && point <= 0x202E) ||
           point == 0x1A;
}

/* 0 if there is none. */
static char ascii_twin(int32_t point) {
    if (point == ' ')
        return ' ';
    if (point >= 0xFF01 && point <= 0xFF5E) /* full-width */
        return (char)(point - 0xFF01 + '!');
    if ((point >= 0x660 && point <= 0x669) || (point >= 0x6F0 && point <= 0x6F9)) /* Arabic */
        return (char)('0' + point % 16);
    return point == 0x2212 || point == 0x2013 ? '-' : point == 0x2019 ? '\'' : 0;
}

slice plain_characters(slice text, char room[LONGEST_SPELLING]) {
    if (text.length > LONGEST_SPELLING)
        return slice_of("");
    size_t length = 0;
    while (length < text.length && text.at[length] >= ' ' && !(text.at[length] & 0x80))
        length++;
    if (length == text.length)
        return text;
    for (length = 0; text.length;) {
        const char *start = text.at;
        int32_t point = slice_skip_space(&text) ? ' ' : slice_take_character(&text);
        char twin = ascii_twin(point);
        if (is_invisible(point))
            continue;
        if (twin)
            room[length++] = twin;
        while (!twin && start < text.at)
            room[length++] = *start++;
    }
    return (slice){room, length};
}
