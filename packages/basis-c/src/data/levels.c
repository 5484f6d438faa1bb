#include "data/levels.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/folding.h"
#include "base/memory.h"
#include "data/spellings.h"
#include "data/timestamps.h"

/* The bytes that a text's loose spelling may take. Only other characters than ASCII grow when they
 * are folded, and a date grows most when "2024Q1" becomes seconds. */
static size_t loose_room(slice text) {
    size_t bytes = text.length + 8;
    for (size_t i = 0; i < text.length; i++)
        bytes += text.at[i] & 0x80 ? FOLD_GROWTH - 1 : 0;
    return bytes;
}

slice level_text(scalar value, char room[NUMBER_TEXT]) {
    if (value.text)
        return slice_trimmed(slice_of(value.text));
    /* With these digits, 0.1 is "0.1" in either precision. */
    snprintf(room, NUMBER_TEXT,
             value.number == floor(value.number)        ? "%.0f"
             : value.number == to_float32(value.number) ? "%.7g"
                                                        : "%.15g",
             value.number);
    /* The locale may have spelt the point otherwise. */
    char *point = room + strspn(room, "-0123456789e"), *rest = strpbrk(point, "0123456789");
    if (rest) {
        *point = '.';
        memmove(point + 1, rest, strlen(rest) + 1);
    }
    return slice_of(room);
}

/* Writes a plain decimal number without the signs and zeros that it can spare, and returns
 * its length; 0 if it is none. `out` may be where the text starts. */
static size_t write_plain_number(slice text, char *out) {
    bool negative = slice_skip(&text, "-");
    if (!negative)
        slice_skip(&text, "+");
    slice whole = slice_skip_digits(&text), fraction = {text.at, 0};
    if (slice_skip(&text, "."))
        fraction = slice_skip_digits(&text);
    if (text.length || whole.length + fraction.length == 0)
        return 0;
    while (slice_skip(&whole, "0"))
        continue;
    while (fraction.length && fraction.at[fraction.length - 1] == '0')
        fraction.length--;
    size_t length = 0;
    if (negative && whole.length + fraction.length)
        out[length++] = '-';
    memmove(out + length, whole.at, whole.length);
    length += whole.length;
    out[length++] = '.';
    memmove(out + length, fraction.at, fraction.length);
    return length + fraction.length;
}

/* pandas' to_json writes ten decimals, so the float32 0.1 becomes 0.1000000015. This gives such a
 * plain number the digits that level_text() gives its float32, and returns its new length. */
static size_t shorten_float32(char *plain, size_t length) {
    slice text = {plain, length};
    double sign = slice_skip(&text, "-") ? -1 : 1, value = digits_value(slice_skip_digits(&text));
    slice fraction = slice_after(text, 1);
    value = sign * (value + digits_value(fraction) / pow(10, (double)fraction.length));
    double nearest = to_float32(value);
    if (!(fabs(value - nearest) <= 1e-10) || nearest == floor(nearest))
        return length;
    char digits[NUMBER_TEXT];
    slice shorter = level_text((scalar){SCALAR_NUMBER, nearest, NULL}, digits);
    size_t written = shorter.length <= length + 1 ? write_plain_number(shorter, plain) : 0;
    return written ? written : length;
}

static slice loose_text(slice text, char *room) {
    char digits[NUMBER_TEXT];
    slice folded = slice_fold(text, room), number = folded;
    double seconds = time_of_iso(text);
    if (seconds == floor(seconds))
        number = level_text((scalar){SCALAR_NUMBER, seconds, NULL}, digits);
    else if (slice_is(folded, "true") || slice_is(folded, "false"))
        number = slice_of(slice_is(folded, "true") ? "1" : "0");
    size_t length = write_plain_number(number, room);
    return length ? (slice){room, shorten_float32(room, length)} : folded;
}

static int compare_placed(const void *a, const void *b) {
    return slice_compare(((const placed_slice *)a)->text, ((const placed_slice *)b)->text);
}

void sort_placed(placed_slice *texts, size_t count) {
    /* Levels that come from a file or from another list are nearly always in order already. */
    size_t in_order = 1;
    while (in_order < count && compare_placed(&texts[in_order - 1], &texts[in_order]) <= 0)
        in_order++;
    if (in_order < count)
        qsort(texts, count, sizeof *texts, compare_placed);
}

size_t placed_position(const placed_slice *sorted, size_t count, slice text) {
    const placed_slice *found =
        bsearch(&(placed_slice){text, 0}, sorted, count, sizeof *sorted, compare_placed);
    return (size_t)(found - sorted);
}

level_set *level_set_new(job *work, const slice *texts, size_t count) {
    level_set *levels = memory_new(work, 1, 1, sizeof *levels);
    if (!levels)
        return NULL;
    size_t bytes = 0;
    for (size_t l = 0; l < count; l++)
        bytes += texts[l].length + loose_room(texts[l]);
    *levels = (level_set){.count = count};
    levels->exact = memory_new(work, count, 3, sizeof *levels->exact);
    levels->shares = memory_doubles(work, count, 1);
    char *next = levels->bytes = memory_new(work, bytes, 1, 1);
    if (!next) {
        level_set_free(levels);
        return NULL;
    }
    levels->sorted = levels->exact + count;
    levels->loose = levels->sorted + count;
    for (size_t l = 0; l < count; l++) {
        size_t length = texts[l].length;
        levels->exact[l] = levels->sorted[l] =
            (placed_slice){{memcpy(next, texts[l].at, length), length}, l};
        levels->loose[l] = (placed_slice){loose_text(texts[l], next + length), l};
        next += length + loose_room(texts[l]);
    }
    sort_placed(levels->sorted, count);
    sort_placed(levels->loose, count);
    return levels;
}

void level_set_free(level_set *levels) {
    if (!levels)
        return;
    memory_free(levels->exact);
    memory_free(levels->shares);
    memory_free(levels->bytes);
    memory_free(levels);
}

bool level_set_is_distinct(const level_set *levels) {
    for (size_t l = 1; l < levels->count; l++)
        if (compare_placed(&levels->sorted[l - 1], &levels->sorted[l]) == 0)
            return false;
    return true;
}

static double find_only(const placed_slice *sorted, size_t count, slice text) {
    const placed_slice *found =
        bsearch(&(placed_slice){text, 0}, sorted, count, sizeof *sorted, compare_placed);
    bool only = found && (found == sorted || compare_placed(found - 1, found)) &&
                (found + 1 == sorted + count || compare_placed(found, found + 1));
    return only ? (double)found->place : NAN;
}

double level_set_find(job *work, const level_set *levels, slice text) {
    double level = find_only(levels->sorted, levels->count, text);
    if (!isnan(level) || !levels->count || text.length > MAX_LEVEL_BYTES)
        return level;
    scratch_mark mark = scratch_top(work);
    char *room = scratch_uninitialised(work, loose_room(text), 1, 1);
    if (room)
        level = find_only(levels->loose, levels->count, loose_text(text, room));
    scratch_release(work, mark);
    return isnan(level) && is_gap_mark(text)
               ? find_only(levels->sorted, levels->count, slice_of(""))
               : level;
}

bool level_set_reads_as_gap(job *work, const level_set *levels, slice text) {
    double level = is_gap_mark(text) ? level_set_find(work, levels, text) : NAN;
    return isnan(level) ? is_gap_mark(text) : !levels->exact[(size_t)level].text.length;
}

slice column_level(const column_schema *column, double cell) {
    return isnan(cell) ? slice_of("") : column->known->exact[(size_t)cell].text;
}

bool same_levels(const column_schema *a, const column_schema *b) {
    bool same = a->levels == b->levels;
    for (size_t l = 0; l < a->levels && same; l++)
        same = compare_placed(&a->known->exact[l], &b->known->exact[l]) == 0;
    return same;
}

bool column_keep_levels(job *work, column_schema *column, const bool *kept) {
    level_set *old = column->known;
    slice *texts = scratch_new(work, old->count, 1, sizeof *texts);
    size_t count = 0;
    double total = 0;
    for (size_t l = 0; l < old->count && texts; l++)
        if (kept[l]) {
            texts[count] = old->exact[l].text;
            total += old->shares[count++] = old->shares[l];
        }
    level_set *fewer = count < old->count ? level_set_new(work, texts, count) : NULL;
    if (!fewer)
        return false;
    for (size_t l = 0; l < count; l++)
        fewer->shares[l] = total > 0 ? old->shares[l] / total : 1 / (double)count;
    level_set_free(old);
    column->known = fewer;
    column->levels = count;
    return true;
}

enum { CHARACTER_SHAPES = 5, LONGEST_CODE = 2, CODE_SHAPES = CHARACTER_SHAPES * CHARACTER_SHAPES };

/* Equal for short texts that have capitals, small letters, digits and signs in the same places. It
 * is 0 for a longer text. */
static size_t code_shape(slice text) {
    size_t shape = 0;
    for (size_t i = 0; i < text.length && text.length <= LONGEST_CODE; i++) {
        char c = text.at[i];
        shape = shape * CHARACTER_SHAPES + (c >= 'A' && c <= 'Z' ? 1
                                            : may_be_letter(c)   ? 2
                                            : is_digit(c)        ? 3
                                                                 : 4);
    }
    return shape;
}

bool *find_gap_marks(job *work, const factor *column) {
    bool *is_gap = scratch_new(work, column->count, 1, sizeof *is_gap);
    size_t of_shape[CODE_SHAPES] = {0}, others = 0;
    for (size_t v = 0; v < column->count && job_continues(work, v); v++) {
        const factor_value *one = &column->values[v];
        if (!one->rows || one->value.type != SCALAR_TEXT)
            continue;
        slice text = slice_trimmed(slice_of(one->value.text));
        is_gap[v] = is_gap_mark(text);
        of_shape[code_shape(text)] += !is_gap[v];
        others += !is_gap[v];
    }
    for (size_t v = 0; v < column->count && job_continues(work, v); v++) {
        size_t shape =
            is_gap[v] ? code_shape(slice_trimmed(slice_of(column->values[v].value.text))) : 0;
        is_gap[v] &= !(shape && 2 * of_shape[shape] > others);
    }
    return is_gap;
}

tally tally_of(job *work, const factor *column) {
    size_t size = column->count + 1, used = 0;
    tally merged = {.texts = scratch_new(work, size, 1, sizeof(slice))};
    merged.rows = scratch_new(work, size, 2, sizeof(size_t));
    placed_slice *sorted = scratch_new(work, size, 1, sizeof *sorted);
    char *rooms = scratch_uninitialised(work, size, NUMBER_TEXT, 1);
    if (!job_ok(work))
        return merged;
    merged.by_code = merged.rows + size + 1;
    if (column->missing.rows)
        sorted[used++] = (placed_slice){slice_of(""), column->count};
    for (size_t v = 0; v < column->count; v++)
        if (column->values[v].rows)
            sorted[used++] =
                (placed_slice){level_text(column->values[v].value, rooms + v * NUMBER_TEXT), v};
    sort_placed(sorted, used);
    for (size_t i = 0; i < used; i++) {
        bool missing = sorted[i].place == column->count;
        if (i == 0 || compare_placed(&sorted[i - 1], &sorted[i]))
            merged.texts[merged.count++] = sorted[i].text;
        merged.rows[merged.count - 1] +=
            missing ? column->missing.rows : column->values[sorted[i].place].rows;
        merged.by_code[missing ? -1 : (ptrdiff_t)sorted[i].place] = merged.count - 1;
    }
    return merged;
}
