#include "data/target.h"

#include "base/memory.h"
#include "data/levels.h"
#include "data/numerals.h"
#include "data/readings.h"
#include "data/spellings.h"

enum {
    /* Classes that are coded as numbers are few: digits and grades have at most this many. */
    MOST_CODES = 10,
    /* Such a class can appear in each of five folds. Counts instead thin out to a rare value. */
    FEWEST_ROWS = 5,
};

static slice trimmed_text(const factor_value *one) {
    return slice_trimmed(slice_of(one->value.text));
}

static bool is_gap_among_numbers(const factor_value *one) {
    return one->value.type == SCALAR_TEXT && is_gap_text(trimmed_text(one));
}

static double number_of(const factor_value *one, const reading *found) {
    return one->value.text ? number_of_text(trimmed_text(one), &found->spelt) : one->value.number;
}

/* Whether the numbers are whole, and either two or else few and all common. */
static bool numbers_are_classes(const target_reading *target, const reading *found) {
    double codes[MOST_CODES];
    size_t rows[MOST_CODES] = {0}, count = 0;
    for (size_t v = 0; v < target->cells.count; v++) {
        if (target->is_gap[v])
            continue;
        double number = number_of(&target->cells.values[v], found);
        size_t c = 0;
        while (c < count && codes[c] != number)
            c++;
        if (c == MOST_CODES || number != floor(number) || !(fabs(number) < 0x1p53))
            return false;
        codes[c] = number;
        rows[c] += target->cells.values[v].rows;
        count += c == count;
    }
    for (size_t c = 0; c < count && count > 2; c++)
        if (rows[c] < FEWEST_ROWS)
            return false;
    return true;
}

/* Many numbers with a few words among them are no classes, and the fit will name such a word. */
static bool words_are_classes(job *work, const target_reading *target, const reading *found) {
    size_t numbers = 0, values = 0, rows = 0;
    for (size_t v = 0; v < target->cells.count && job_continues(work, v); v++) {
        const factor_value *one = &target->cells.values[v];
        numeral number;
        if (target->is_gap[v])
            continue;
        values++;
        rows += one->rows;
        numbers += !one->value.text || (numeral_of(trimmed_text(one), &number) && !number.is_code);
    }
    if (numbers > MOST_CODES && 2 * numbers > values && !found->are_codes)
        return false;
    if (values > MOST_CODES && 2 * values > rows)
        job_reject(work,
                   "y has %zu different texts in %zu rows, which are too many for classes; "
                   "choose another target",
                   values, rows);
    return true;
}

/* Other numbers, such as "36 months", "01" or one with two readings, are labels as they are
 * written. */
static bool are_plain(const column_texts *texts, const reading *found) {
    for (size_t t = 0; t < texts->count; t++) {
        slice text = texts->at[t].text;
        if (text.length > 1 && text.at[0] == '0' && is_digit(text.at[1]))
            return false;
    }
    return !found->spelt.unit[0] && !found->doubt;
}

static scalar *labels_of(job *work, const target_reading *target, const reading *numbers) {
    scalar *labels = scratch_new(work, target->cells.count, 1, sizeof *labels);
    for (size_t v = 0; v < target->cells.count && job_continues(work, v); v++) {
        const factor_value *one = &target->cells.values[v];
        if (target->is_gap[v] || !one->value.text)
            labels[v] = one->value;
        else if (numbers)
            labels[v] = (scalar){SCALAR_NUMBER, number_of(one, numbers), NULL};
        else
            labels[v] = (scalar){SCALAR_TEXT, 0, scratch_text(work, trimmed_text(one))};
    }
    return labels;
}

target_reading target_read(job *work, const basis_matrix *y) {
    target_reading target = {0};
    if (y->cols != 1) {
        job_reject(work, "y has %zu columns; give one", y->cols);
        return target;
    }
    dataset rows = {.x = y, .rows = y->rows};
    basis_column column = matrix_column(y, 0);
    column_texts texts = texts_of(work, &column, &rows);
    reading found = reading_of(work, &texts);
    column_kind kind = COLUMN_KINDS[texts.declared]->has_levels ? COLUMN_CATEGORY : found.kind;
    if (!texts.count && !texts.has_values)
        job_reject(work, "y has only gaps");
    if (kind == COLUMN_TIME)
        job_reject(work, "y holds times; a target must be numbers, durations or classes");

    target.cells = factor_of(work, &column, &rows);
    target.is_gap = find_gap_marks(work, &target.cells);
    for (size_t v = 0; v < target.cells.count && job_continues(work, v); v++)
        target.is_gap[v] |=
            !target.cells.values[v].rows ||
            (kind != COLUMN_CATEGORY && is_gap_among_numbers(&target.cells.values[v]));
    if (!job_ok(work))
        return target;
    target.has_classes = kind == COLUMN_CATEGORY
                             ? words_are_classes(work, &target, &found)
                             : kind == COLUMN_NUMBER && numbers_are_classes(&target, &found);
    if (target.has_classes && texts.count && column.type != BASIS_INTEGERS)
        target.labels = labels_of(
            work, &target, kind == COLUMN_NUMBER && are_plain(&texts, &found) ? &found : NULL);
    return target;
}
