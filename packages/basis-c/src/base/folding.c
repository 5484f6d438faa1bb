#include "base/folding.h"

#include "base/sizes.h"
#include "base/unicode_tables.h"

enum { DOT_ABOVE = 0x307, IOTA_SUBSCRIPT = 0x345, IOTA = 0x3B9 };

/* Unicode's stream-safe format has no more marks in a row. Longer runs are ordered in parts. */
enum { MOST_MARKS = 30 };

/* The last entry whose code point is not above this one, or else the first. */
static size_t entry_for(const uint32_t *table, size_t count, int32_t point) {
    size_t at = 0;
    for (; count > 1; count -= count / 2)
        at += (int32_t)(table[at + count / 2] >> 8) <= point ? count / 2 : 0;
    return at;
}

#define ENTRY_FOR(table, point) entry_for(table, COUNT_OF(table), point)

character_class character_class_of(int32_t point) {
    if (point >= 0x80)
        return (character_class)(CHARACTER_CLASSES[ENTRY_FOR(CHARACTER_CLASSES, point)] & 0xFF);
    return point > 0 && (is_digit((char)point) || may_be_letter((char)point)) ? CHARACTER_OF_WORD
                                                                              : CHARACTER_SEPARATOR;
}

typedef struct folder {
    char *next;
    int32_t last; /* the character before `next` */
    /* These wait until no more can follow, sorted by their combining classes in the low byte. */
    uint32_t marks[MOST_MARKS];
    size_t mark_count;
} folder;

/* A syllable's code follows from its leading consonant, its vowel and any trailing consonant. */
static int32_t join_hangul(int32_t first, int32_t second) {
    enum { LEAD = 0x1100, VOWEL = 0x1161, TRAIL = 0x11A7, SYLLABLE = 0xAC00 };
    enum { LEADS = 19, VOWELS = 21, TRAILS = 28 };
    if (first >= LEAD && first < LEAD + LEADS && second >= VOWEL && second < VOWEL + VOWELS)
        return SYLLABLE + ((first - LEAD) * VOWELS + second - VOWEL) * TRAILS;
    bool open = first >= SYLLABLE && first < SYLLABLE + LEADS * VOWELS * TRAILS &&
                (first - SYLLABLE) % TRAILS == 0;
    return open && second > TRAIL && second < TRAIL + TRAILS ? first + second - TRAIL
                                                             : NO_CHARACTER;
}

static void write_character(folder *out, int32_t point) {
    if (point == DOT_ABOVE && out->last == 'i')
        return;
    int32_t syllable = join_hangul(out->last, point);
    if (syllable != NO_CHARACTER) {
        out->next -= 3;
        point = syllable;
    }
    out->last = point;
    size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, point >>= 6)
        out->next[i] = (char)(0x80 | (point & 0x3F));
    out->next[0] = (char)(size == 1 ? point : (0xFF00 >> size & 0xFF) | point);
    out->next += size;
}

static void write_marks(folder *out) {
    for (size_t i = 0; i < out->mark_count; i++) {
        int32_t mark = (int32_t)(out->marks[i] >> 8);
        write_character(out, mark == IOTA_SUBSCRIPT ? IOTA : mark);
    }
    out->mark_count = 0;
}

/* For a character that nothing replaces. */
static void add_character(folder *out, int32_t point) {
    uint32_t order = COMBINING_CLASSES[ENTRY_FOR(COMBINING_CLASSES, point)] & 0xFF;
    if (order == 0 || out->mark_count == MOST_MARKS)
        write_marks(out);
    if (order == 0) {
        write_character(out, point < 0x80 ? ascii_lower((char)point) : point);
        return;
    }
    size_t at = out->mark_count++;
    for (; at > 0 && (out->marks[at - 1] & 0xFF) > order; at--)
        out->marks[at] = out->marks[at - 1];
    out->marks[at] = (uint32_t)point << 8 | order;
}

static void fold_character(folder *out, int32_t point) {
    size_t run = ENTRY_FOR(RUNS, point), pair = ENTRY_FOR(PAIRS, point);
    int32_t distance = point - (int32_t)(RUNS[run] >> 8), step = 1 + (int32_t)(RUNS[run] & 1);
    if (distance >= 0 && distance % step == 0 &&
        distance / step < (int32_t)(RUNS[run] & 0xFF) / 2) {
        fold_character(out, (int32_t)RUN_TARGETS[run] + distance);
    } else if ((int32_t)(PAIRS[pair] >> 8) == point) {
        fold_character(out, (int32_t)FIRSTS[pair]);
        fold_character(out, (int32_t)SECONDS[PAIRS[pair] & 0xFF]);
    } else {
        add_character(out, point);
    }
}

slice slice_fold(slice text, char *room) {
    folder out = {.next = room};
    while (text.length) {
        const char *start = text.at;
        int32_t point = *start & 0x80 ? slice_take_character(&text) : NO_CHARACTER;
        if (point > 0) {
            fold_character(&out, point);
            continue;
        }
        /* A run of ASCII, after any bytes that are no character or are U+0000. */
        write_marks(&out);
        char *next = out.next;
        const char *end = text.at + text.length;
        for (; start < text.at || (start < end && !(*start & 0x80)); start++)
            *next++ = ascii_lower(*start);
        text = (slice){start, (size_t)(end - start)};
        out.next = next;
        out.last = next[-1] & 0x80 ? NO_CHARACTER : next[-1];
    }
    write_marks(&out);
    return (slice){room, (size_t)(out.next - room)};
}
