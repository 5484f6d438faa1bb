/* How a column spells its numbers or dates as text, and what all spellings share. */
#ifndef BASIS_DATA_SPELLINGS_H
#define BASIS_DATA_SPELLINGS_H

#include "base/text.h"

/* What decides the value of "1,234" or "01/02/03". Payloads store these numbers. */
typedef enum {
    FORM_PLAIN,          /* a point is the decimal mark; any other text must have just one value */
    FORM_GROUPING_COMMA, /* 1,234.5 */
    FORM_DECIMAL_COMMA,  /* 1234,5 */
    FORM_GROUPING_POINT, /* 1.234,5 */
    FORM_DAY_FIRST,
    FORM_MONTH_FIRST,
    FORM_YEAR_FIRST, /* of two digits */
    FORM_COUNT
} spelling_form;

enum { UNIT_BYTES = 16 };

/* A zeroed one is that of a column which came as numbers or times, or as plain or ISO 8601 text. */
typedef struct spelling {
    spelling_form form;
    char unit[UNIT_BYTES]; /* such as "$", "%" or "kg", padded with NULs */
} spelling;

static inline bool spelling_is_plain(const spelling *of) {
    return of->form == FORM_PLAIN && !of->unit[0];
}

/* Whether a trimmed text is blank, or stands for a missing value among numbers, dates or durations.
 */
bool is_gap_text(slice text);
/* Whether it is one of those that may be a gap among other texts too, such as "N/A". Beside "mild"
 * and "severe", "none" is a value. */
bool is_gap_mark(slice text);

/* The largest double has 309 digits, and printf's %f adds seven characters. */
enum { LONGEST_SPELLING = 320 };

/* The text with ASCII in place of every other space, minus sign, apostrophe, full-width character
 * and Arabic digit, and without invisible marks. It lies in `room` unless it was ASCII, and is
 * empty if it is too long. */
slice plain_characters(slice text, char room[LONGEST_SPELLING]);

#endif
