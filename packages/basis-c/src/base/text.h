/* UTF-8 as basis.h defines it. Nothing here depends on the locale. */
#ifndef BASIS_BASE_TEXT_H
#define BASIS_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Part of a text, which need not end in a NUL. */
typedef struct slice {
    const char *at;
    size_t length;
} slice;

static inline slice slice_of(const char *text) {
    return (slice){text, strlen(text)};
}

static inline slice slice_after(slice text, size_t count) {
    return (slice){text.at + count, text.length - count};
}

/* For lists of words, which end in NULL. */
typedef const char *const word_list[];

static inline char ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

/* An ASCII letter, or a byte of any other character. */
static inline bool may_be_letter(char c) {
    return (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || (c & 0x80);
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* In the order of the code points. */
int slice_compare(slice a, slice b);
bool slice_is(slice text, const char *other);
bool slice_is_utf8(slice text);
/* Without the spaces of any kind at either end. */
slice slice_trimmed(slice text);

enum { NO_CHARACTER = -1 };

/* Moves past the first character of a text that is not empty, and returns its code point. If that
 * is not UTF-8, moves past one byte and returns NO_CHARACTER. */
int32_t slice_take_character(slice *text);

/* These move past the start of a text if it matches. */
bool slice_skip(slice *text, const char *start);
/* One of a list that ends in NULL. */
bool slice_skip_any(slice *text, const char *const *starts);
bool slice_skip_space(slice *text);
/* Returns the run of digits, which may be empty. */
slice slice_skip_digits(slice *text);
/* Whether the text is one of a list that ends in NULL. */
bool slice_is_any(slice text, const char *const *words);
/* The same for a list in lower case, and a text whose ASCII letters have any case. */
bool slice_is_any_case(slice text, const char *const *words);
/* The value of a run of digits. */
double digits_value(slice digits);

#endif
