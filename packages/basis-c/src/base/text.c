#include "base/text.h"

#include <stdint.h>

#include "base/sizes.h"

enum { NUL_LEAD = 0xC0, INVALID = -1 };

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

/* Takes a character from a text that is not empty, or else one byte. */
static int32_t next_character(slice *text) {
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
    return valid ? point : INVALID;
}

bool slice_is_utf8(slice text) {
    while (text.length)
        if (next_character(&text) == INVALID)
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
    if (!rest.length || !is_space(next_character(&rest)))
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

/* Every `step`-th character of a range is a capital, whose small letter lies `shift` further. */
static const struct {
    int32_t first, last, step, shift;
} CAPITALS[] = {
    {'A', 'Z', 1, 32},       {0xC0, 0xD6, 1, 32},     {0xD8, 0xDE, 1, 32},   {0x100, 0x12E, 2, 1},
    {0x130, 0x130, 1, -199}, {0x131, 0x131, 1, -200}, {0x132, 0x136, 2, 1},  {0x139, 0x147, 2, 1},
    {0x14A, 0x176, 2, 1},    {0x178, 0x178, 1, -121}, {0x179, 0x17D, 2, 1},  {0x1A0, 0x1A4, 2, 1},
    {0x1AF, 0x1AF, 1, 1},    {0x1CD, 0x1DB, 2, 1},    {0x1DE, 0x1EE, 2, 1},  {0x1F8, 0x21E, 2, 1},
    {0x386, 0x386, 1, 38},   {0x388, 0x38A, 1, 37},   {0x38C, 0x38C, 1, 64}, {0x38E, 0x38F, 1, 63},
    {0x391, 0x3AB, 1, 32},   {0x3C2, 0x3C2, 1, 1},    {0x400, 0x40F, 1, 80}, {0x410, 0x42F, 1, 32},
    {0x460, 0x480, 2, 1},    {0x48A, 0x4BE, 2, 1},    {0x4C1, 0x4CD, 2, 1},  {0x4D0, 0x52E, 2, 1},
    {0x1E00, 0x1E94, 2, 1},  {0x1EA0, 0x1EFE, 2, 1}};

static int32_t small_letter(int32_t point) {
    for (size_t i = 0; i < COUNT_OF(CAPITALS) && point >= CAPITALS[i].first; i++)
        if (point <= CAPITALS[i].last && (point - CAPITALS[i].first) % CAPITALS[i].step == 0)
            return point + CAPITALS[i].shift;
    return point;
}

size_t slice_fold_case(slice text, char *folded) {
    size_t length = 0;
    while (text.length) {
        const char *start = text.at;
        int32_t point = next_character(&text), small = small_letter(point);
        size_t size = (size_t)(text.at - start);
        if (point == 0xDF) { /* ß, whose capitals are SS */
            memcpy(folded + length, "ss", size);
        } else if (small == point) {
            memcpy(folded + length, start, size);
        } else {
            size = small < 0x80 ? 1 : size;
            for (size_t i = size - 1; i > 0; i--, small >>= 6)
                folded[length + i] = (char)(0x80 | (small & 0x3F));
            folded[length] = (char)(size == 1 ? small : (0xFF00 >> size & 0xFF) | small);
        }
        length += size;
    }
    return length;
}

bool slice_skip(slice *text, const char *start) {
    size_t length = strlen(start);
    if (length > text->length || memcmp(text->at, start, length) != 0)
        return false;
    *text = slice_after(*text, length);
    return true;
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
