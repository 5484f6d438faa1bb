#include "data/table.h"

#include "base/memory.h"
#include "data/levels.h"
#include "data/names.h"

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
    return COLUMN_NUMBER;
}

column_reader reader_new(job *work, const dataset *rows, size_t column) {
    basis_column source = matrix_column(rows->x, column);
    const column_ops *kind = kind_of(&rows->schema->column[column]);
    if (kind->has_levels)
        return read_levels(work, rows, column, &source);
    factor found = factor_of_texts(work, &source, rows);
    double *by_code = source.codes ? scratch_doubles(work, found.count, 1) : NULL;
    const factor_value *wrong = NULL;
    for (size_t v = 0; v < found.count && job_continues(work, v); v++) {
        const factor_value *one = &found.values[v];
        slice text = slice_trimmed(slice_of(one->value.text));
        by_code[v] = kind->parse ? kind->parse(text) : NAN;
        if (one->rows && text.length && isnan(by_code[v])) /* blank text is a gap */
            wrong = earlier_value(wrong, one);
    }
    if (wrong)
        reject_cell(work, rows->schema, column, wrong->first_row,
                    phrase_of_scalar(wrong->value).text, kind->remedy);
    const column_ops *given = COLUMN_KINDS[kind_of_type(source.type)];
    given = given->has_levels ? &NUMBER_COLUMN : given;
    for (size_t i = 0; i < rows->rows && source.data && job_continues(work, i); i++) {
        size_t row = dataset_source_row(rows, i);
        double number = column_number(&source, row);
        /* A plain 0 where another kind belongs is a placeholder, and so a gap. MAPIE tests whether
         * a model is fitted by predicting a row of zeros. */
        bool gap = isnan(number) || (number == 0 && given == &NUMBER_COLUMN);
        if (isinf(number))
            reject_cell(work, rows->schema, column, row, "infinity", "every value must be finite");
        else if (!gap && given != kind)
            reject_cell(work, rows->schema, column, row, given->bare_number, kind->remedy);
    }
    if (given != kind)
        source.data = NULL; /* It holds only gaps. */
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

bool table_attach(job *work, dataset *rows, bool complete) {
    const schema *table = rows->schema;
    rows->inputs = table->inputs;
    if (complete && schema_is_numeric(table))
        return job_ok(work);
    column_reader *readers = scratch_new(work, table->columns, 1, sizeof *readers);
    rows->readers = readers;
    rows->encoder = &SCHEMA_ENCODER;
    for (size_t c = 0; c < table->columns && job_ok(work); c++) {
        readers[c] = reader_new(work, rows, c);
        if (column_is_quantity(&table->column[c]) && isnan(table->column[c].fill))
            refuse_gaps(work, rows, c);
    }
    return job_ok(work);
}

bool table_open(job *work, const schema *table, const basis_data *data, dataset *rows) {
    basis_data aligned = *data;
    aligned.x = job_ok(work) ? schema_align(work, table, data->x) : NULL;
    if (!aligned.x || !dataset_open_rows(work, &aligned, rows))
        return false;
    rows->schema = table;
    rows->x = matrix_as_block(work, rows->x);
    return table_attach(work, rows, schema_is_numeric(table) && matrix_is_complete(work, rows->x));
}

const basis_matrix *table_as_numbers(job *work, const schema *table, const basis_matrix *x) {
    x = job_ok(work) ? schema_align(work, table, x) : NULL;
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
