#include "data/recognition.h"

#include <stdio.h>

#include "base/memory.h"
#include "data/levels.h"
#include "data/names.h"
#include "data/numerals.h"
#include "data/readings.h"
#include "data/table.h"
#include "data/timestamps.h"

enum {
    /* Up to this many values lose little as levels, whatever they were meant to be. */
    FEW_VALUES = 20,
    /* With more odd values or units than this among its numbers, a column is one of codes. */
    FEW_STRAYS = 5,
    /* Words without digits, such as "ask" or "sold", are no codes. The numbers need only outnumber
     * them by this factor. */
    NUMBERS_PER_WORD = 4,
};

static unsigned proven_conventions(job *work, table_conventions *table) {
    for (size_t c = 0; !table->known && c < table->rows->x->cols && job_ok(work); c++) {
        scratch_mark mark = scratch_top(work);
        basis_column source = matrix_column(table->rows->x, c);
        column_texts texts = texts_of(work, &source, table->rows);
        if (!COLUMN_KINDS[texts.declared]->has_levels)
            table->proven |= reading_of(work, &texts).proves;
        scratch_release(work, mark);
    }
    table->known = true;
    return table->proven;
}

static phrase phrase_of_text(job *work, slice text) {
    const char *whole = scratch_text(work, text);
    return phrase_quoted(whole ? whole : "", "'");
}

/* What a text would be in one form, and why. */
static phrase phrase_of_value_in(slice text, spelling_form form) {
    static const char *const REASONS[FORM_COUNT] = {
        "with a decimal point",      "if commas group thousands", "with a decimal comma",
        "if points group thousands", "with the day first",        "with the month first",
        "with the year first"};
    phrase said;
    if (form < FORM_DAY_FIRST) {
        numeral number;
        numeral_of(text, &number);
        double value = convention_of(form) == DECIMAL_POINT ? number.by_point : number.by_comma;
        snprintf(said.text, sizeof said.text, "%.30s %s",
                 phrase_of_scalar((scalar){SCALAR_NUMBER, value, NULL}).text, REASONS[form]);
        return said;
    }
    timestamp stamp;
    timestamp_of(text, &stamp);
    double day = floor(timestamp_clock(&stamp, form) / DAY_SECONDS);
    int year = 1968 + (int)floor(day / 365.2425), month = 1;
    while (days_before(year + 1, 1) <= day)
        year++;
    while (days_before(year, month + 1) <= day)
        month++;
    snprintf(said.text, sizeof said.text, "%d-%02d-%02d %s", year, month,
             (int)(day - days_before(year, month)) + 1, REASONS[form]);
    return said;
}

/* Where two forms fit, the table's other columns may show which one its writer used. */
static void settle_doubt(job *work, table_conventions *table, phrase column, const char *name,
                         const char *other_remedy, reading *found) {
    if (!found->doubt || !job_ok(work))
        return;
    unsigned proven = found->rival == FORM_YEAR_FIRST ? 0 : proven_conventions(work, table);
    bool first = proven & convention_of(found->spelt.form),
         rival = proven & convention_of(found->rival);
    if (rival && !first)
        found->spelt.form = found->rival;
    else if (first == rival && !found->is_usual)
        job_reject(work,
                   "column %s of %s is ambiguous: %s at row %zu is %s, or %s, and no other value "
                   "decides; %s%s",
                   column.text, name, phrase_of_text(work, found->doubt->text).text,
                   found->doubt->first_row,
                   phrase_of_value_in(found->doubt->text, found->spelt.form).text,
                   phrase_of_value_in(found->doubt->text, found->rival).text,
                   found->kind == COLUMN_TIME ? "write the dates as YYYY-MM-DD"
                                              : "write the numbers as 1234 or 1.2340",
                   other_remedy);
}

/* How much of a column that fits no spelling still looks like numbers or dates. */
typedef struct resemblance {
    size_t numbers, dates, strays; /* distinct values */
    size_t words;                  /* the strays that have no digit */
    size_t cells, units;
    bool has_fractions, has_codes;
    const cell_text *stray;
} resemblance;

static void note_unit(const numeral *number, char units[][UNIT_BYTES], size_t *count) {
    size_t u = 0;
    while (u < *count && strcmp(units[u], number->unit) != 0)
        u++;
    if (u == *count && u <= FEW_STRAYS)
        memcpy(units[(*count)++], number->unit, UNIT_BYTES);
}

static bool has_digit(slice text) {
    while (text.length && !is_digit(text.at[0]))
        text = slice_after(text, 1);
    return text.length > 0;
}

static void count_resemblance(job *work, const column_texts *texts, resemblance *like) {
    char units[FEW_STRAYS + 1][UNIT_BYTES];
    /* Past this, the strays are too many whatever follows. */
    size_t most = (like->numbers + like->dates + texts->count) / NUMBERS_PER_WORD;
    for (size_t t = 0; t < texts->count && like->strays <= most && job_continues(work, t); t++) {
        const cell_text *one = &texts->at[t];
        numeral number;
        like->cells += one->rows;
        if (looks_like_date(one->text)) {
            like->dates++;
        } else if (numeral_of(one->text, &number)) {
            like->numbers++;
            like->has_fractions |= number.has_point || number.has_comma;
            like->has_codes |= number.is_code;
            note_unit(&number, units, &like->units);
        } else {
            like->strays++;
            like->words += !has_digit(one->text);
            like->has_codes |= !like->has_fractions && has_digit(one->text);
            like->stray = like->stray ? like->stray : one;
        }
    }
}

/* Numbers or dates in two spellings, or with a few stray words among many, would lose their order
 * as levels. Numbers among many codes, such as those of tickets or diagnoses, are codes too. */
static bool is_spoilt_quantity(resemblance like) {
    size_t readable = like.numbers + like.dates;
    /* A few dozen whole numbers beside words may be names, as the chromosomes 1 to 22, X and Y are.
     */
    bool only_words = like.words == like.strays && like.words * NUMBERS_PER_WORD <= readable &&
                      (like.has_fractions || like.dates || readable > 2 * FEW_VALUES);
    if ((like.strays * FEW_VALUES > readable && !only_words) ||
        (readable <= FEW_VALUES && (readable < 3 || 2 * readable <= like.cells)))
        return false;
    return like.dates > like.numbers ||
           ((like.strays <= FEW_STRAYS || only_words) && like.units <= FEW_STRAYS &&
            (like.has_fractions || !like.has_codes));
}

static void refuse_spoilt_quantity(job *work, const dataset *rows, size_t column,
                                   const column_texts *texts, const reading *found) {
    basis_column source = matrix_column(rows->x, column);
    resemblance like = {0};
    factor all = texts->has_values ? factor_of(work, &source, rows) : (factor){0};
    for (size_t v = source.text_count; v < all.count; v++) {
        ++*(texts->declared == COLUMN_TIME ? &like.dates : &like.numbers);
        like.cells += all.values[v].rows;
        like.has_fractions |= all.values[v].value.number != floor(all.values[v].value.number);
    }
    count_resemblance(work, texts, &like);
    if (!job_ok(work) || !is_spoilt_quantity(like))
        return;
    bool dates = like.dates > like.numbers;
    const cell_text *shown = like.stray ? like.stray : dates ? found->not_time : found->not_number;
    shown = shown ? shown : texts->at;
    job_reject(work,
               "column %s of X is ambiguous: most of its values read as %s, but no one spelling "
               "fits them and %s "
               "at row %zu; convert it to %s, or list it in categorical to read it as text",
               phrase_of_column(rows->schema, column).text, dates ? "dates" : "numbers",
               phrase_of_text(work, shown->text).text, shown->first_row,
               dates ? "dates or ISO 8601 text" : "numbers");
}

bool levels_are_ambiguous(job *work, const column_schema *column) {
    if (column->levels <= FEW_VALUES)
        return false;
    scratch_mark mark = scratch_top(work);
    column_texts texts = {.at = scratch_new(work, column->levels, 1, sizeof *texts.at)};
    for (size_t l = 0; l < column->levels && texts.at; l++)
        if (!is_gap_text(column->known->exact[l].text))
            texts.at[texts.count++] = (cell_text){column->known->exact[l].text, 1, 0};
    reading found = reading_of(work, &texts);
    resemblance like = {0};
    count_resemblance(work, &texts, &like);
    scratch_release(work, mark);
    return found.kind != COLUMN_CATEGORY || (!found.are_codes && is_spoilt_quantity(like));
}

/* Whether every text that has an offset has the one that the zone gives. Also finds their range. */
static bool offsets_follow(job *work, const column_texts *texts, spelling_form form, time_zone zone,
                           double range[2]) {
    bool follow = true;
    for (size_t t = 0; t < texts->count && job_continues(work, t); t++) {
        timestamp stamp;
        if (!timestamp_of(texts->at[t].text, &stamp) || isnan(stamp.offset))
            continue;
        follow &= zone_offset(zone, timestamp_clock(&stamp, form) - stamp.offset) == stamp.offset;
        range[0] = fmin(range[0], stamp.offset);
        range[1] = fmax(range[1], stamp.offset);
    }
    return follow;
}

/* The zone that texts such as 2024-03-01T10:00-05:00 were written in. Those from several zones have
 * no local clock in common, and are read in UTC. */
static time_zone zone_of_offsets(job *work, const column_texts *texts, spelling_form form) {
    double range[2] = {NAN, NAN};
    if (offsets_follow(work, texts, form, (time_zone){0}, range) ||
        !(range[1] == range[0] || range[1] == range[0] + 3600))
        return (time_zone){0};
    time_zone ruled = range[1] > range[0] ? zone_with_summer_time(work, range[0]) : (time_zone){0};
    bool follow = ruled.values && offsets_follow(work, texts, form, ruled, range);
    return zone_copy(work, follow ? ruled : (time_zone){range, 0});
}

static const char CATEGORICAL_REMEDY[] = ", or list it in categorical";

void recognise_column(job *work, table_conventions *table, size_t column, column_schema *facts) {
    const dataset *rows = table->rows;
    basis_column source = matrix_column(rows->x, column);
    facts->kind = kind_of_type(source.type);
    if (column_has_levels(facts))
        return;
    column_texts texts = texts_of(work, &source, rows);
    reading found = reading_of(work, &texts);
    settle_doubt(work, table, phrase_of_column(rows->schema, column), "X", CATEGORICAL_REMEDY,
                 &found);
    facts->kind = found.kind;
    facts->spelt = found.spelt;
    if (found.kind == COLUMN_CATEGORY && texts.count && !found.are_codes)
        refuse_spoilt_quantity(work, rows, column, &texts, &found);
    if (column_is_time(facts) && job_ok(work))
        facts->zone = source.zone ? zone_copy(work, column_zone(work, &source))
                      : texts.has_values && source.type == BASIS_TIMES
                          ? (time_zone){0}
                          : zone_of_offsets(work, &texts, found.spelt.form);
}

void recognise_spelling(job *work, const dataset *rows, size_t column, column_schema *facts) {
    basis_column source = matrix_column(rows->x, column);
    if (!source.codes || facts->spelt.form != FORM_PLAIN)
        return;
    column_texts texts = texts_of(work, &source, rows);
    reading found = reading_of(work, &texts);
    /* A new unit would put these rows on another scale than those before them. */
    if (found.kind == facts->kind && !found.doubt)
        facts->spelt.form = found.spelt.form;
}

static basis_column read_numbers(job *work, table_conventions *table, basis_column source,
                                 const dataset *rows, phrase column, const char *name,
                                 spelling_form *form) {
    double *numbers = scratch_uninitialised(work, rows->rows, 1, sizeof *numbers);
    int32_t *codes = scratch_uninitialised(work, rows->rows, 1, sizeof *codes);
    scratch_mark mark = scratch_top(work);
    column_texts texts = texts_of(work, &source, rows);
    reading found = reading_of(work, &texts);
    column_schema facts = {.kind = found.kind == COLUMN_DURATION ? found.kind : COLUMN_NUMBER};
    if (found.kind == COLUMN_NUMBER) {
        settle_doubt(work, table, column, name, "", &found);
        facts.spelt = found.spelt;
        *form = *form == FORM_PLAIN ? found.spelt.form : *form;
    }
    /* In a formula's X, nothing would remember that a lone "1.234" is 1234, or that 5 is in kg. */
    if (rows->x == table->rows->x && found.kind == COLUMN_NUMBER &&
        (facts.spelt.form == FORM_GROUPING_POINT || found.has_measure))
        job_reject(
            work,
            "column %s of %s has units, or points between thousands, which a formula does not "
            "keep; convert it to numbers, or use a basis model",
            column.text, name);
    double *by_code = scratch_doubles(work, source.text_count, 1);
    const char *next = source.texts;
    for (size_t t = 0; t < source.text_count && job_continues(work, t);
         t++, next += strlen(next) + 1)
        by_code[t] = kind_of(&facts)->parse(slice_trimmed(slice_of(next)), &facts, (time_zone){0});
    bool all_read = true;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        bool text = column_has_text(&source, row);
        numbers[row] = text ? by_code[source.codes[row]] : column_number(&source, row);
        codes[row] = text && isnan(numbers[row]) ? source.codes[row] : -1;
        all_read &= codes[row] < 0;
    }
    scratch_release(work, mark);
    source.data = numbers;
    source.dtype = BASIS_FLOAT64;
    source.stride = sizeof *numbers;
    source.codes = all_read ? NULL : codes;
    return source;
}

const basis_matrix *matrix_read_numbers(job *work, const basis_matrix *matrix, const char *name,
                                        const basis_matrix *beside, spelling_form *form) {
    table_conventions table = {&(dataset){.x = beside, .rows = beside->rows}, *form != FORM_PLAIN,
                               *form != FORM_PLAIN ? convention_of(*form) : 0};
    basis_column *columns = NULL;
    for (size_t c = 0; matrix->columns && c < matrix->cols && job_ok(work); c++) {
        const basis_column *source = &matrix->columns[c];
        if (!source->codes || source->type == BASIS_INTEGERS)
            continue;
        if (!columns && (columns = scratch_uninitialised(work, matrix->cols, 1, sizeof *columns)))
            memcpy(columns, matrix->columns, matrix->cols * sizeof *columns);
        if (columns)
            columns[c] = read_numbers(
                work, &table, *source, &(dataset){.x = matrix, .rows = matrix->rows},
                source->name ? phrase_quoted(source->name, "'") : phrase_of_column(NULL, c), name,
                form);
    }
    return columns        ? matrix_of_columns(work, columns, matrix->rows, matrix->cols)
           : job_ok(work) ? matrix
                          : NULL;
}
