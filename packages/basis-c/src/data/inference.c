#include "data/inference.h"

#include "base/memory.h"
#include "base/order.h"
#include "base/random.h"
#include "base/sizes.h"
#include "data/levels.h"
#include "data/names.h"
#include "data/spellings.h"
#include "data/table.h"

enum {
    /* Up to this many values lose little as levels, whatever they were meant to be. */
    FEW_VALUES = 20,
    /* Their median is within a sixth of a standard deviation or so of the column's. */
    TYPICAL_ROWS = 63,
};

/* Hours, weekdays and months. */
static const unsigned CYCLE_PARTS[CYCLE_COUNT] = {24, 7, 12};

bool *listed_columns(job *work, const schema *table, const entry *list) {
    bool *listed = scratch_new(work, table->columns, 1, sizeof *listed);
    if (!list)
        return listed;
    size_t count = schema_has_names(table) ? table->columns : 0;
    scalar *names = scratch_new(work, count, 1, sizeof *names);
    for (size_t c = 0; c < count && names; c++)
        names[c] = (scalar){SCALAR_TEXT, 0, table->column[c].name};
    const placed_scalar *sorted = scalars_sorted(work, names, count);
    if (!sorted)
        return NULL;
    FOR_EACH_ENTRY(item, list) {
        bool beyond = !item->text && item->number >= (double)table->columns;
        size_t position = item->text || beyond ? 0 : (size_t)item->number;
        phrase digits = phrase_of_column(NULL, position);
        size_t named = scalars_find(
            sorted, count, (scalar){SCALAR_TEXT, 0, item->text ? item->text : digits.text});
        if (item->text && named == count)
            job_reject(work, "categorical names %s, %s", phrase_quoted(item->text, "'").text,
                       count ? "which is not a column of X"
                             : "but X has no column names; give positions");
        else if (beyond)
            job_reject(work, "categorical has the position %.0f, but X has %zu columns",
                       item->number, table->columns);
        else if (item->text || !count ||
                 schema_check_position(work, table, position, named, "categorical"))
            listed[item->text ? named : position] = true;
    }
    return listed;
}

void mark_categorical(job *work, schema *table, const entry *list) {
    const bool *listed = list ? listed_columns(work, table, list) : NULL;
    for (size_t c = 0; c < table->columns && listed; c++)
        if (listed[c])
            table->column[c].kind = COLUMN_CATEGORY;
}

bool levels_are_ambiguous(const column_schema *column) {
    size_t readable = 0;
    for (size_t l = 0; l < column->levels && column->levels > FEW_VALUES; l++) {
        slice text = column->known->exact[l].text;
        readable += reads_as_number(text) || reads_as_date(text) || !isnan(time_of_iso(text));
    }
    return readable > FEW_VALUES && 2 * readable > column->levels;
}

/* Numbers or dates in a spelling that could be misread would lose their order as levels. */
static void refuse_ambiguity(job *work, const dataset *rows, size_t column, const factor *found,
                             bool numbers_are_times) {
    size_t values = 0, cells = 0, numbers = 0, dates = 0;
    const factor_value *example = NULL, *word = NULL, *iso = NULL;
    for (const factor_value *one = found->values; one < found->values + found->count; one++) {
        bool is_text = one->value.type == SCALAR_TEXT;
        slice text = is_text ? slice_trimmed(slice_of(one->value.text)) : slice_of("");
        if (!one->rows || (is_text && !text.length))
            continue;
        bool is_iso = !isnan(time_of_iso(text));
        bool date = is_text ? is_iso || reads_as_date(text) : numbers_are_times;
        bool number = !date && (!is_text || reads_as_number(text));
        values++;
        cells += one->rows;
        dates += date;
        numbers += number;
        const factor_value **first = is_iso ? &iso : date || number ? &example : &word;
        if (is_text)
            *first = earlier_value(*first, one);
    }
    size_t readable = numbers + dates;
    if (2 * readable <= values ||
        (readable <= FEW_VALUES && (readable < 3 || 2 * readable <= cells)))
        return;
    const factor_value *shown = word ? word : example ? example : iso;
    job_reject(work,
               "column %s of X is ambiguous: most of its values read as %s, but it has the text %s "
               "at row %zu; convert it to %s, or list it in categorical",
               phrase_of_column(rows->schema, column).text, dates > numbers ? "dates" : "numbers",
               phrase_of_scalar(shown->value).text, shown->first_row,
               dates > numbers ? "dates or ISO 8601 text" : "numbers");
}

static bool has_numbers(const dataset *rows, const basis_column *source) {
    for (size_t row = 0; row < rows->rows && source->data; row++)
        if (!isnan(column_number(source, dataset_source_row(rows, row))))
            return true;
    return false;
}

column_kind infer_kind(job *work, const dataset *rows, size_t column) {
    basis_column source = matrix_column(rows->x, column);
    if (source.type == BASIS_CATEGORIES)
        return COLUMN_CATEGORY;
    factor texts = factor_of_texts(work, &source, dataset_choice(rows));
    bool any = false, all_iso = true, times = source.type == BASIS_TIMES;
    for (size_t v = 0; v < texts.count && all_iso; v++) {
        slice text = slice_trimmed(slice_of(texts.values[v].value.text));
        if (texts.values[v].rows && text.length) {
            any = true;
            all_iso = !isnan(time_of_iso(text));
        }
    }
    bool numbers = has_numbers(rows, &source);
    if (!any)
        return !numbers ? COLUMN_CATEGORY : times ? COLUMN_TIME : COLUMN_NUMBER;
    if (all_iso && (times || !numbers))
        return COLUMN_TIME;
    factor found = numbers ? factor_of(work, &source, dataset_choice(rows)) : texts;
    refuse_ambiguity(work, rows, column, &found, times);
    return COLUMN_CATEGORY;
}

void check_level(job *work, const dataset *rows, size_t column, slice text) {
    if (text.length > MAX_LEVEL_BYTES)
        job_reject(work, "column %s of X has a level of %zu bytes, and the limit is %d; shorten it",
                   phrase_of_column(rows->schema, column).text, text.length, MAX_LEVEL_BYTES);
    else if (!slice_is_utf8(text))
        job_reject(work, "column %s of X has text that is not UTF-8",
                   phrase_of_column(rows->schema, column).text);
}

static void infer_levels(job *work, const dataset *rows, size_t column, column_schema *facts) {
    basis_column source = matrix_column(rows->x, column);
    factor found = factor_of(work, &source, dataset_choice(rows));
    tally all = tally_of(work, &found);
    double *weights = scratch_doubles(work, all.count, 1), total = 0;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++)
        weights[all.by_code[factor_code(&found, dataset_source_row(rows, row))]] +=
            dataset_weight(rows, row);
    facts->has_gaps = all.count && all.texts[0].length == 0;
    size_t kept = 0;
    for (size_t t = 0; t < all.count && job_ok(work); t++)
        if (all.rows[t] > 1 && !(facts->has_gaps && all.count == 1)) {
            all.texts[kept] = all.texts[t];
            total += weights[kept++] = weights[t];
            check_level(work, rows, column, all.texts[t]);
        }
    if (kept > MAX_LEVELS)
        job_reject(work, "column %s of X has more than %d levels; drop it, or merge some",
                   phrase_of_column(rows->schema, column).text, MAX_LEVELS);
    facts->known = level_set_new(work, all.texts, kept);
    facts->levels = facts->known ? kept : 0;
    for (size_t level = 0; level < facts->levels; level++)
        facts->known->shares[level] = weights[level] / total;
}

/* A cycle can be learnt if the times span it, some lie less than half of it apart, and they fall in
 * more of its parts than two neighbours, between which summer time alone could move them. */
static bool supports_cycle(const weighted_value *sorted, size_t count, time_cycle cycle) {
    unsigned parts = CYCLE_PARTS[cycle], seen = 0;
    bool dense = false;
    for (size_t i = 0; i < count; i++) {
        double step = i ? sorted[i].value - sorted[i - 1].value : 0;
        dense |= step > 0 && step <= CYCLE_SECONDS[cycle] / 2;
        seen |= 1u << (unsigned)(time_phase(sorted[i].value, cycle) * parts);
    }
    for (unsigned part = 0; part < parts; part++)
        if (!(seen & ~(1u << part | 1u << (part + 1) % parts)))
            return false;
    return dense && sorted[count - 1].value - sorted[0].value >= CYCLE_SECONDS[cycle];
}

static void infer_times(job *work, const weighted_value *sorted, size_t count,
                        column_schema *facts) {
    /* The trend of evenly spread times then has a standard deviation of 1. */
    double scale = (sorted[count - 1].value / 2 - sorted[0].value / 2) / sqrt(3);
    facts->scale = scale > 0 ? scale : 1;
    for (time_cycle cycle = 0; cycle < CYCLE_COUNT && job_poll(work); cycle++)
        facts->cycles |= (unsigned)supports_cycle(sorted, count, cycle) << cycle;
}

/* Only a gap that training never had will need it, so it must cost a fit next to nothing. */
static double rough_median(const dataset *rows, const column_reader *from, const size_t *sample) {
    double values[TYPICAL_ROWS];
    size_t count = min_size(rows->rows, TYPICAL_ROWS);
    for (size_t i = 0; i < count; i++)
        values[i] = reader_cell(from, sample[i]) + 0.0;
    return select_smallest(values, count, (count - 1) / 2);
}

static void infer_quantity(job *work, const dataset *rows, const column_reader *from,
                           column_schema *facts) {
    weighted_value *values = scratch_uninitialised(work, rows->rows, 1, sizeof *values);
    size_t count = 0;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        double cell = reader_cell(from, dataset_source_row(rows, row));
        if (!isnan(cell))
            values[count++] = (weighted_value){cell + 0.0, dataset_weight(rows, row)};
    }
    if (!job_ok(work))
        return;
    order_values(values, count);
    facts->fill = order_quantile(values, count, 0.5);
    if (facts->kind == COLUMN_TIME)
        infer_times(work, values, count, facts);
}

/* `sample` has the caller's rows for rough_median. */
static void infer_column(job *work, const dataset *rows, size_t column, bool complete,
                         const size_t *sample, column_schema *facts) {
    if (facts->kind != COLUMN_CATEGORY)
        facts->kind = infer_kind(work, rows, column);
    if (facts->kind == COLUMN_CATEGORY) {
        infer_levels(work, rows, column, facts);
        return;
    }
    column_reader from = complete ? (column_reader){.source = matrix_column(rows->x, column)}
                                  : reader_new(work, rows, column);
    for (size_t row = 0; row < rows->rows && !complete && job_continues(work, row); row++)
        facts->has_gaps |= isnan(reader_cell(&from, dataset_source_row(rows, row)));
    if (facts->kind == COLUMN_TIME || facts->has_gaps)
        infer_quantity(work, rows, &from, facts);
    else if (job_ok(work))
        facts->fill = rough_median(rows, &from, sample);
}

bool infer_schema(job *work, schema *table, const entry *categorical, dataset *rows) {
    rows->schema = table;
    if (schema_take_names(work, table, rows->x))
        mark_categorical(work, table, categorical);
    rows->x = matrix_as_block(work, rows->x);
    bool complete = matrix_is_complete(work, rows->x);
    size_t sample[TYPICAL_ROWS];
    random_stream stream = {0};
    for (size_t i = 0; i < min_size(rows->rows, TYPICAL_ROWS); i++)
        sample[i] = dataset_source_row(
            rows, rows->rows > TYPICAL_ROWS ? (size_t)random_below(&stream, rows->rows) : i);
    scratch_mark mark = scratch_top(work);
    for (size_t c = 0; c < table->columns && job_ok(work); c++) {
        infer_column(work, rows, c, complete, sample, &table->column[c]);
        scratch_release(work, mark);
    }
    return schema_count_inputs(work, table) && table_attach(work, rows, complete);
}
