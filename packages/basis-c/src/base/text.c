#include "base/text.h"

enum { NUL_LEAD = 0xC0 };

int slice_compare(slice a, slice b) {
    for (size_t i = 0; i < a.length && i < b.length; i++)
        if (a.at[i] != b.at[i]) {
            uint8_t first = (uint8_t)a.at[i], second = (uint8_t)b.at[i];
            return (first == NUL_LEAD ? 0 : first) - (second == NUL_LEAD ? 0 : second);
        }
    return (a.length > b.length) - (a.length < b.length);
}

bool slice_is(slice text, const char *other) {
    return slice_skip(&text, other) && text.length == 0;
}

int32_t slice_take_character(slice *text) {
    static const int32_t LEAST[] = {0, 1, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text->at;
    size_t size = bytes[0] < 0xC0 ? 1 : bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    int32_t point = size == 1 ? bytes[0] : bytes[0] & (0xFF >> size);
    bool valid = size <= text->length && (size > 1 || point < 0x80);
    for (size_t i = 1; i < size && valid; i++) {
        valid = (bytes[i] & 0xC0) == 0x80;
        point = point << 6 | (bytes[i] & 0x3F);
    }
    valid = valid && point <= 0x10FFFF && (point >= LEAST[size] || (size == 2 && point == 0));
    *text = slice_after(*text, valid ? size : 1);
    return valid ? point : NO_CHARACTER;
}

bool slice_is_utf8(slice text) {
    while (text.length)
        if (slice_take_character(&text) == NO_CHARACTER)
            return false;
    return true;
}

/* Unicode's white space, and the invisible marks that copied text and saved files pick up. */
static bool is_space(int32_t point) {
    return point == ' ' || (point >= '\t' && point <= '\r') || point == 0xA0 ||
           (point >= 0x2000 && point <= 0x200B) || point == 0x202F || point == 0x3000 ||
           point == 0xFEFF;
}

bool slice_skip_space(slice *text) {
    slice rest = *text;
    if (!rest.length || !is_space(slice_take_character(&rest)))
        return false;
    *text = rest;
    return true;
}

slice slice_trimmed(slice text) {
    while (slice_skip_space(&text))
        continue;
    while (text.length) {
        size_t last = text.length - 1;
        while (last > 0 && (text.at[last] & 0xC0) == 0x80)
            last--;
        slice end = slice_after(text, last);
        if (!slice_skip_space(&end) || end.length)
            break;
        text.length = last;
    }
    return text;
}

bool slice_skip(slice *text, const char *start) {
    size_t length = 0;
    for (; start[length]; length++)
        if (length == text->length || text->at[length] != start[length])
            return false;
    *text = slice_after(*text, length);
    return true;
}

bool slice_is_any(slice text, const char *const *words) {
    while (*words && !slice_is(text, *words))
        words++;
    return *words != NULL;
}

bool slice_is_any_case(slice text, const char *const *words) {
    for (; *words; words++) {
        size_t same = 0;
        while (same < text.length && (*words)[same] && ascii_lower(text.at[same]) == (*words)[same])
            same++;
        if (same == text.length && !(*words)[same])
            return true;
    }
    return false;
}

bool slice_skip_any(slice *text, const char *const *starts) {
    for (; *starts; starts++)
        if (slice_skip(text, *starts))
            return true;
    return false;
}

slice slice_skip_digits(slice *text) {
    slice digits = {text->at, 0};
    while (digits.length < text->length && is_digit(text->at[digits.length]))
        digits.length++;
    *text = slice_after(*text, digits.length);
    return digits;
}

double digits_value(slice digits) {
    double value = 0;
    for (size_t i = 0; i < digits.length; i++)
        value = 10 * value + (digits.at[i] - '0');
    return value;
}
