#include "data/readings.h"

#include "base/memory.h"
#include "data/durations.h"
#include "data/factor.h"
#include "data/numerals.h"
#include "data/table.h"
#include "data/timestamps.h"

column_texts texts_of(job *work, const basis_column *source, const dataset *rows) {
    factor found = factor_of_texts(work, source, rows);
    column_texts texts = {scratch_uninitialised(work, found.count, 1, sizeof *texts.at),
                          .declared = kind_of_type(source->type)};
    for (size_t v = 0; v < found.count && job_continues(work, v); v++) {
        const factor_value *one = &found.values[v];
        slice text = slice_trimmed(slice_of(one->value.text));
        if (one->rows && !is_gap_text(text))
            texts.at[texts.count++] = (cell_text){text, one->rows, one->first_row};
    }
    for (size_t row = 0; row < rows->rows && source->data && !texts.has_values; row++)
        texts.has_values = !isnan(column_number(source, dataset_source_row(rows, row)));
    return texts;
}

unsigned convention_of(spelling_form form) {
    static const unsigned CONVENTIONS[FORM_COUNT] = {DECIMAL_POINT,    DECIMAL_POINT,
                                                     DECIMAL_COMMA,    DECIMAL_COMMA,
                                                     DAY_BEFORE_MONTH, MONTH_BEFORE_DAY};
    return CONVENTIONS[form];
}

/* What the numerals so far have in common. */
typedef struct numerals_seen {
    bool point_fails, comma_fails; /* as the decimal mark */
    bool has_point, has_comma;
    bool has_bare;       /* a number other than 0 without a unit */
    bool has_unmarked;   /* one without a point or a comma */
    bool has_spare_zero; /* one with a point, and a zero at its end */
    bool is_money;
    const cell_text *doubt;
} numerals_seen;

/* False if the text does not fit beside those before it. */
static bool see_numeral(const cell_text *one, numerals_seen *seen, reading *found) {
    numeral number;
    if (!numeral_of(one->text, &number) || number.is_bound)
        return false;
    char *unit = found->spelt.unit;
    if (number.unit[0] && !unit[0]) {
        memcpy(unit, number.unit, UNIT_BYTES);
        seen->is_money = number.is_money;
    }
    found->are_codes |= number.is_code;
    seen->point_fails |= isnan(number.by_point);
    seen->comma_fails |= isnan(number.by_comma);
    seen->has_point |= number.has_point;
    seen->has_comma |= number.has_comma;
    seen->has_bare |= !number.unit[0] && number.by_point != 0 && number.by_comma != 0;
    seen->has_unmarked |= !number.has_point && !number.has_comma && number.by_point != 0;
    seen->has_spare_zero |= number.has_point && number.ends_in_zero;
    if (!seen->doubt && number.by_point != number.by_comma)
        seen->doubt = one;
    /* Beside 5k or 12%, a bare 500 is in another unit. Beside $5 it is not. */
    return !number.is_code && !(seen->point_fails && seen->comma_fails) &&
           (!number.unit[0] || strcmp(unit, number.unit) == 0) &&
           !(unit[0] && seen->has_bare && !seen->is_money);
}

static bool read_as_numbers(job *work, const column_texts *texts, reading *found) {
    numerals_seen seen = {0};
    for (size_t t = 0; t < texts->count && job_continues(work, t); t++)
        if (!see_numeral(found->not_number = &texts->at[t], &seen, found))
            return false;
    const char *unit = found->spelt.unit;
    found->has_measure = unit[0] && !seen.is_money && unit[0] != '%';
    /* A file keeps the unit, so a word that only one value has must not pass for one. */
    if (found->has_measure && (texts->count < 2 || texts->has_values))
        return false;
    spelling_form by_point = seen.has_comma ? FORM_GROUPING_COMMA : FORM_PLAIN,
                  by_comma = seen.has_point ? FORM_GROUPING_POINT : FORM_DECIMAL_COMMA;
    found->spelt.form = seen.point_fails ? by_comma : by_point;
    if (seen.point_fails || seen.comma_fails) {
        found->proves = convention_of(found->spelt.form);
        return true;
    }
    found->doubt = seen.doubt;
    found->rival = by_comma;
    /* A program that writes decimals either pads all of them or pads none, so 1.250 beside 999 is
     * suspect. Where these currencies are used, a comma groups thousands. */
    found->is_usual =
        seen.has_comma
            ? slice_is_any(slice_of(unit), (word_list){"$", "US$", "£", "¥", "￥", "₹", NULL})
            : !(seen.has_spare_zero && seen.has_unmarked);
    return true;
}

static bool are_seasons(const column_texts *texts) {
    for (size_t t = 0; t < texts->count; t++)
        if (!is_season(texts->at[t].text))
            return false;
    return texts->count > 1;
}

/* What the timestamps so far have in common, in each order. */
typedef struct dates_seen {
    bool fails[DATE_ORDERS];
    double first[DATE_ORDERS], last[DATE_ORDERS];
    const cell_text *differs[DATE_ORDERS]; /* from the next order, and the last from the first */
    bool has_short_year;
} dates_seen;

static bool see_timestamp(const cell_text *one, dates_seen *seen) {
    timestamp stamp;
    slice rest = one->text;
    /* 20240301 is a number, as it is to any program that reads a file. */
    if (slice_skip_digits(&rest).length == one->text.length || !timestamp_of(one->text, &stamp))
        return false;
    seen->has_short_year |= stamp.has_short_year;
    for (date_order order = 0; order < DATE_ORDERS; order++) {
        double clock = stamp.clock[order];
        seen->fails[order] |= isnan(clock);
        seen->first[order] = fmin(seen->first[order], clock);
        seen->last[order] = fmax(seen->last[order], clock);
        if (!seen->differs[order] && clock != stamp.clock[(order + 1) % DATE_ORDERS])
            seen->differs[order] = one;
    }
    return !(seen->fails[DAY_FIRST] && seen->fails[MONTH_FIRST] && seen->fails[YEAR_FIRST]);
}

/* Years of two digits that lie this far apart are likelier to be neighbours across 1950 or 2050. */
static const double LONGEST_SHORT_YEARS = 90;

static bool read_as_times(job *work, const column_texts *texts, reading *found) {
    dates_seen seen = {.first = {NAN, NAN, NAN}, .last = {NAN, NAN, NAN}};
    for (size_t t = 0; t < texts->count && job_continues(work, t); t++)
        if (!see_timestamp(found->not_time = &texts->at[t], &seen))
            return false;
    date_order order = !seen.fails[DAY_FIRST]     ? DAY_FIRST
                       : !seen.fails[MONTH_FIRST] ? MONTH_FIRST
                                                  : YEAR_FIRST;
    double span = seen.last[order] - seen.first[order];
    if (seen.has_short_year && span > LONGEST_SHORT_YEARS * CYCLE_SECONDS[CYCLE_YEAR])
        return false;
    if (!seen.differs[DAY_FIRST] && !seen.differs[MONTH_FIRST])
        return true;
    found->spelt.form = (spelling_form)(FORM_DAY_FIRST + order);
    if (order == DAY_FIRST && !seen.fails[MONTH_FIRST]) {
        found->doubt = seen.differs[DAY_FIRST];
        found->rival = FORM_MONTH_FIRST;
        /* Dates such as 01/01/2024 are the same either way, and tell nothing about later ones. */
        if (!found->doubt)
            found->spelt.form = FORM_PLAIN;
    } else if (order != YEAR_FIRST && !seen.fails[YEAR_FIRST] &&
               seen.last[YEAR_FIRST] - seen.first[YEAR_FIRST] < span) {
        /* Nearly every dd/mm/yy is also some yy/mm/dd, which is much rarer. That is a rival only if
         * it brings the dates closer together. */
        found->doubt = seen.differs[order == DAY_FIRST ? YEAR_FIRST : MONTH_FIRST];
        found->rival = FORM_YEAR_FIRST;
    } else {
        found->proves = convention_of(found->spelt.form);
    }
    return true;
}

static bool are_durations(job *work, const column_texts *texts) {
    for (size_t t = 0; t < texts->count && job_continues(work, t); t++)
        if (isnan(duration_of_text(texts->at[t].text)))
            return false;
    return true;
}

static bool may_be(const column_texts *texts, column_kind kind) {
    return !texts->has_values || texts->declared == kind;
}

reading reading_of(job *work, const column_texts *texts) {
    if (!texts->count)
        return (reading){.kind = texts->has_values ? texts->declared : COLUMN_CATEGORY};
    if (are_seasons(texts))
        return (reading){.kind = COLUMN_CATEGORY, .are_codes = true};
    reading times = {.kind = COLUMN_TIME}, numbers = {.kind = COLUMN_NUMBER};
    if (may_be(texts, COLUMN_TIME) && read_as_times(work, texts, &times))
        return times;
    if (may_be(texts, COLUMN_DURATION) && are_durations(work, texts))
        return (reading){.kind = COLUMN_DURATION};
    if (may_be(texts, COLUMN_NUMBER) && read_as_numbers(work, texts, &numbers))
        return numbers;
    return (reading){.kind = COLUMN_CATEGORY,
                     .are_codes = numbers.are_codes,
                     .not_number = numbers.not_number,
                     .not_time = times.not_time};
}
