#include "data/table.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "data/levels.h"
#include "data/lexicon.h"
#include "data/names.h"
#include "data/recognition.h"

double reader_cell(const column_reader *from, size_t source_row) {
    const basis_column *source = &from->source;
    if (column_has_text(source, source_row))
        return from->by_code[source->codes[source_row]];
    return source->data ? column_number(source, source_row) : from->missing;
}

static void reject_cell(job *work, const schema *table, size_t column, size_t row, const char *what,
                        const char *why) {
    job_reject(work, "X has %s at row %zu, column %s; %s", what, row,
               phrase_of_column(table, column).text, why);
}

static column_reader read_levels(job *work, const dataset *rows, size_t column,
                                 const basis_column *source) {
    const level_set *known = rows->schema->column[column].known;
    factor found = factor_of(work, source, rows);
    double *by_code = scratch_doubles(work, found.count, 1);
    char room[NUMBER_TEXT];
    for (size_t v = 0; v < found.count && job_continues(work, v); v++) {
        const factor_value *one = &found.values[v];
        if (!one->value.text && isinf(one->value.number))
            reject_cell(work, rows->schema, column, one->first_row, "infinity",
                        "every value must be finite");
        else if (one->rows)
            by_code[v] = level_set_find(work, known, level_text(one->value, room));
    }
    double missing = found.missing.rows ? level_set_find(work, known, slice_of("")) : NAN;
    return (column_reader){{.codes = found.codes}, by_code, missing};
}

column_kind kind_of_type(basis_column_type type) {
    for (column_kind kind = 0; kind < COLUMN_KIND_COUNT; kind++)
        if (COLUMN_KINDS[kind]->type == type)
            return kind;
    return type == BASIS_TIMES ? COLUMN_TIME : COLUMN_NUMBER;
}

time_zone column_zone(job *work, const basis_column *source) {
    time_zone zone = {source->zone, source->zone ? source->zone_changes : 0};
    if (zone_is_valid(zone))
        return zone;
    job_reject(work,
               "a column's zone must have at most %d changes, in ascending order and whole "
               "seconds, and offsets of less than a day",
               MAX_ZONE_CHANGES);
    return (time_zone){0};
}

static const char PERCENT_REMEDY[] =
    "that column held percentages in training, so give text with the sign, such as '15%'";

static bool has_percentages(const column_schema *column) {
    return column->spelt.unit[0] == '%';
}

/* Among percentages a number is a fraction, as in a spreadsheet. But where the median is 12%, the
 * number 15 is nearer to it, in ratio, as 15% than as 1500%. */
static void refuse_unscaled_percentages(job *work, const dataset *rows, size_t column) {
    basis_column source = matrix_column(rows->x, column);
    double most = fmax(1, 10 * fabs(rows->schema->column[column].fill));
    for (size_t i = 0; i < rows->rows && source.data && job_continues(work, i); i++) {
        size_t row = dataset_source_row(rows, i);
        double number = column_has_text(&source, row) ? 0 : column_number(&source, row);
        if (fabs(number) > most)
            reject_cell(work, rows->schema, column, row,
                        phrase_of_scalar((scalar){SCALAR_NUMBER, number, NULL}).text,
                        PERCENT_REMEDY);
    }
}

static const double *read_texts(job *work, const dataset *rows, size_t column,
                                const basis_column *source) {
    const column_schema *facts = &rows->schema->column[column];
    double *by_code = scratch_doubles(work, source->text_count, 1);
    scratch_mark mark = scratch_top(work);
    factor found = factor_of_texts(work, source, rows);
    time_zone named = column_zone(work, source);
    const factor_value *wrong = NULL;
    for (size_t v = 0; v < found.count && job_continues(work, v); v++) {
        const factor_value *one = &found.values[v];
        slice text = slice_trimmed(slice_of(one->value.text));
        bool gap = !one->rows || is_gap_text(text);
        by_code[v] = gap ? NAN : kind_of(facts)->parse(text, facts, named);
        if (!gap && !isfinite(by_code[v]))
            wrong = earlier_value(wrong, one);
    }
    if (wrong)
        reject_cell(work, rows->schema, column, wrong->first_row,
                    phrase_of_scalar(wrong->value).text,
                    isinf(by_code[wrong - found.values]) ? "every value must be finite"
                    : has_percentages(facts)             ? PERCENT_REMEDY
                                                         : kind_of(facts)->remedy);
    scratch_release(work, mark);
    return by_code;
}

/* Replaces instants with the times that the zone's clocks show. */
static void put_on_clock(job *work, const dataset *rows, time_zone zone, basis_column *source) {
    double *clocks = scratch_doubles(work, rows->x->rows, 1);
    time_zone given = column_zone(work, source);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        size_t row = dataset_source_row(rows, i);
        double instant = column_number(source, row);
        clocks[row] = zone_clock(zone, instant, zone_offset(given, instant));
    }
    source->data = clocks;
    source->dtype = BASIS_FLOAT64;
    source->stride = sizeof *clocks;
}

/* A quick look, which spares most columns the search for a cell to refuse. */
static bool may_have_infinity(const basis_column *source, size_t rows) {
    double numbers[256];
    bool found = false, whole = source->dtype != BASIS_FLOAT64 && source->dtype != BASIS_FLOAT32;
    for (size_t first = 0; first < rows && !whole; first += COUNT_OF(numbers)) {
        size_t count = min_size(COUNT_OF(numbers), rows - first);
        column_numbers(source, first, count, numbers);
        for (size_t i = all_finite(numbers, count) ? count : 0; i < count; i++)
            found |= isinf(numbers[i]) != 0;
    }
    return found;
}

column_reader reader_new(job *work, const dataset *rows, size_t column) {
    basis_column source = matrix_column(rows->x, column);
    const column_schema *facts = &rows->schema->column[column];
    const column_ops *kind = kind_of(facts);
    if (kind->has_levels)
        return read_levels(work, rows, column, &source);
    const double *by_code = source.codes ? read_texts(work, rows, column, &source) : NULL;
    const column_ops *given = COLUMN_KINDS[kind_of_type(source.type)];
    /* Older files hold a column of durations as one of numbers, in seconds. */
    if (given->has_levels || (given == &DURATION_COLUMN && kind == &NUMBER_COLUMN))
        given = &NUMBER_COLUMN;
    bool suspect =
        source.data && (given != kind || rows->index || may_have_infinity(&source, rows->rows));
    for (size_t i = 0; i < rows->rows && suspect && job_continues(work, i); i++) {
        size_t row = dataset_source_row(rows, i);
        double number = column_number(&source, row);
        /* A plain 0 is the same duration in any unit. Among times it is a placeholder, and so a
         * gap: MAPIE tests whether a model is fitted by predicting a row of zeros. */
        bool suits_any_kind = isnan(number) || (number == 0 && given == &NUMBER_COLUMN);
        if (isinf(number))
            reject_cell(work, rows->schema, column, row, "infinity", "every value must be finite");
        else if (!suits_any_kind && given != kind)
            reject_cell(work, rows->schema, column, row, given->bare_number, kind->remedy);
    }
    if (given != kind && kind != &DURATION_COLUMN)
        source.data = NULL; /* It holds only gaps. */
    if (source.data && source.type == BASIS_TIMES && facts->zone.values)
        put_on_clock(work, rows, facts->zone, &source);
    return (column_reader){source, by_code, NAN};
}

static void refuse_gaps(job *work, const dataset *rows, size_t column) {
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++)
        if (isnan(dataset_cell(rows, row, column)))
            reject_cell(work, rows->schema, column, dataset_source_row(rows, row), "NaN",
                        "every value must be finite, since this model keeps no typical values to "
                        "fill gaps with");
}

static void encode_row(const row_encoder *encoder, const dataset *rows, size_t row,
                       double *inputs) {
    (void)encoder;
    *inputs = 0; /* in case no column has any */
    for (size_t c = 0; c < rows->schema->columns; c++) {
        const column_schema *column = &rows->schema->column[c];
        double cell = dataset_cell(rows, row, c);
        for (size_t j = 0, width = kind_of(column)->width(column); j < width; j++)
            *inputs++ = kind_of(column)->input(column, cell, j);
    }
}

static double encode_cell(const row_encoder *encoder, const dataset *rows, size_t row, size_t j) {
    (void)encoder;
    size_t c = schema_column_of(rows->schema, j);
    const column_schema *column = &rows->schema->column[c];
    return kind_of(column)->width(column)
               ? kind_of(column)->input(column, dataset_cell(rows, row, c), j - column->first_input)
               : 0;
}

const row_encoder SCHEMA_ENCODER = {0, encode_row, encode_cell};

void inputs_pull_back(const dataset *rows, size_t row, const double *by_input, double *by_column) {
    for (size_t c = 0; c < rows->schema->columns; c++) {
        const column_schema *column = &rows->schema->column[c];
        const column_ops *kind = kind_of(column);
        double cell = dataset_cell(rows, row, c);
        by_column[c] = 0;
        for (size_t j = 0; kind->slope && !isnan(cell) && j < kind->width(column); j++)
            by_column[c] += by_input[column->first_input + j] * kind->slope(column, cell, j);
    }
}

void check_text_length(job *work, const dataset *rows, size_t column, slice text) {
    if (text.length > MAX_LEVEL_BYTES)
        job_reject(work, "column %s of X has a text of %zu bytes, and the limit is %d; shorten it",
                   phrase_of_column(rows->schema, column).text, text.length, MAX_LEVEL_BYTES);
}

slice column_text(job *work, const dataset *rows, size_t column, scalar value, char *room) {
    slice text = level_text(value, room);
    check_text_length(work, rows, column, text);
    return job_ok(work) && !is_gap_mark(text) ? text : slice_of("");
}

enum { TASK_TEXTS = 512 };

typedef struct word_scoring {
    const dataset *rows;
    size_t column;
    factor found;
    double *by_code; /* scores × values */
} word_scoring;

static void score_texts(job *worker, void *context, size_t task) {
    const word_scoring *all = context;
    text_reader from = {.words = all->rows->schema->column[all->column].words};
    size_t count = all->found.count, end = min_size(count, (task + 1) * TASK_TEXTS);
    for (size_t v = task * TASK_TEXTS; v < end && job_ok(worker); v++) {
        char room[NUMBER_TEXT];
        double scores[MAX_WORD_SCORES] = {0};
        if (!all->found.values[v].rows)
            continue;
        text_read(worker, &from,
                  column_text(worker, all->rows, all->column, all->found.values[v].value, room));
        for (size_t t = 0; t < from.list.count; t++)
            text_add_token(&from, from.list.tokens[t], 1, scores);
        for (size_t k = 0; k < from.words->scores; k++)
            all->by_code[k * count + v] = scores[k];
    }
    text_reader_free(&from);
}

/* Each distinct text is scored once. */
static void read_word_scores(job *work, const dataset *rows, size_t column,
                             column_reader *readers) {
    basis_column source = matrix_column(rows->x, column);
    size_t scores = rows->schema->column[column].words->scores;
    word_scoring all = {rows, column, factor_of(work, &source, rows), NULL};
    all.by_code = scratch_doubles(work, scores, all.found.count);
    parallel_for(work, divide_up(all.found.count, TASK_TEXTS), 1e4 * (double)all.found.count,
                 score_texts, &all);
    for (size_t k = 0; k < scores && job_ok(work); k++)
        readers[k] =
            (column_reader){{.codes = all.found.codes}, all.by_code + k * all.found.count, 0};
}

bool table_attach(job *work, dataset *rows, bool complete) {
    const schema *table = rows->schema;
    rows->inputs = table->inputs;
    if (complete && schema_is_numeric(table))
        return job_ok(work);
    column_reader *readers = scratch_new(work, schema_cells(table), 1, sizeof *readers);
    rows->readers = readers;
    rows->encoder = &SCHEMA_ENCODER;
    for (size_t c = 0; c < table->columns && job_ok(work); c++) {
        readers[c] = reader_new(work, rows, c);
        if (table->column[c].words)
            read_word_scores(work, rows, c, readers + table->column[c].first_score);
        if (column_is_quantity(&table->column[c]) && isnan(table->column[c].fill))
            refuse_gaps(work, rows, c);
    }
    return job_ok(work);
}

bool table_open(job *work, const schema *table, const basis_data *data, dataset *rows) {
    basis_data aligned = *data;
    aligned.x = job_ok(work) ? schema_align(work, table, data->x) : NULL;
    if (!aligned.x || !dataset_open_later_rows(work, &aligned, table, rows))
        return false;
    rows->schema = table;
    rows->x = matrix_as_block(work, rows->x);
    table_attach(work, rows, schema_is_numeric(table) && matrix_is_complete(work, rows->x));
    for (size_t c = 0; c < table->columns && job_ok(work); c++)
        if (has_percentages(&table->column[c]))
            refuse_unscaled_percentages(work, rows, c);
    return job_ok(work);
}

void table_read_quantities(job *work, const schema *table, const basis_matrix *x, double *cells) {
    dataset rows;
    if (!table_open(work, table, &(basis_data){.x = x}, &rows))
        return;
    for (size_t row = 0; row < rows.rows; row++)
        for (size_t c = 0; c < table->columns; c++)
            if (!column_has_levels(&table->column[c]))
                cells[row * table->columns + c] =
                    zone_instant(table->column[c].zone, dataset_cell(&rows, row, c));
}

const basis_matrix *table_as_numbers(job *work, const schema *table, const basis_matrix *x) {
    x = job_ok(work) ? schema_align(work, table, x) : NULL;
    x = x ? matrix_read_numbers(work, x, "X", x, &(spelling_form){FORM_PLAIN}) : NULL;
    x = x ? matrix_as_block(work, x) : NULL;
    matrix_flaw flaw;
    if (x && matrix_find_flaw(work, x, &flaw))
        reject_cell(work, table, flaw.col, flaw.row, flaw.what,
                    flaw.is_number
                        ? "every value must be finite, since a formula needs complete "
                          "numbers: fill or drop such cells, or use a basis model"
                        : "a formula needs complete numbers: convert or drop the column, "
                          "or use a basis model");
    return job_ok(work) ? x : NULL;
}
