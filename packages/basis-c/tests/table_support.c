#include "table_support.h"

#include <stdlib.h>

#include "base/memory.h"
#include "maps/effects.h"
#include "model/model.h"

basis_column number_column(const char *name, const double *values) {
    return (basis_column){.name = name, .data = values, .stride = sizeof *values};
}

basis_column text_column(const char *name, const char *const *cells, size_t rows) {
    size_t bytes = 0, count = 0;
    for (size_t row = 0; row < rows; row++)
        bytes += cells[row] ? strlen(cells[row]) + 1 : 0;
    char *texts = scratch_new(test_job, bytes, 1, 1), *next = texts;
    int32_t *codes = scratch_new(test_job, rows, 1, sizeof *codes);
    for (size_t row = 0; row < rows; row++) {
        size_t twin = 0;
        while (cells[row] && (!cells[twin] || strcmp(cells[twin], cells[row]) != 0))
            twin++;
        codes[row] = !cells[row] ? -1 : twin < row ? codes[twin] : (int32_t)count++;
        if (cells[row] && twin == row)
            next += sprintf(next, "%s", cells[row]) + 1;
    }
    return (basis_column){.name = name, .codes = codes, .texts = texts, .text_count = count};
}

basis_column split_column(const char *name, const char *cells, size_t *rows) {
    char *copy = strcpy(scratch_new(test_job, strlen(cells) + 1, 1, 1), cells);
    const char **list = scratch_new(test_job, strlen(cells), 1, sizeof *list);
    *rows = 0;
    for (char *bar; (bar = strchr(copy, '|')); copy = bar + 1) {
        *bar = 0;
        list[(*rows)++] = strcmp(copy, "~") == 0 ? NULL : copy;
    }
    return text_column(name, list, *rows);
}

const basis_matrix *table_of(const basis_column *columns, size_t cols, size_t rows) {
    basis_matrix *matrix = scratch_new(test_job, 1, 1, sizeof *matrix);
    basis_column *copy = scratch_new(test_job, cols, 1, sizeof *copy);
    *matrix = (basis_matrix){
        .rows = rows, .cols = cols, .columns = memcpy(copy, columns, cols * sizeof *copy)};
    return matrix;
}

const basis_matrix *split_table(const char *cells) {
    size_t rows;
    basis_column column = split_column(NULL, cells, &rows);
    return table_of(&column, 1, rows);
}

basis_data draw_sales(size_t rows) {
    static const char *const REGIONS[] = {"North", "South", "East"};
    dense prices = draw_matrix(rows, 1), y = zeros(rows, 1);
    const char **regions = scratch_new(test_job, rows, 2, sizeof *regions), **days = regions + rows;
    char *dates = scratch_new(test_job, rows, 32, 1);
    for (size_t row = 0; row < rows; row++) {
        int day = (int)draw_size(1, 31);
        bool gap = row % 7 == 3, weekend = (day - 1) % 7 >= 5; /* 2024 began on a Monday */
        regions[row] = REGIONS[row % 3];
        days[row] = dates + 32 * row;
        sprintf(dates + 32 * row, "2024-01-%02d", day);
        y.at[row] = (gap ? 3 : prices.at[row]) + 2 * (double)(row % 3) + weekend;
        prices.at[row] = gap ? NAN : prices.at[row];
    }
    basis_column columns[] = {number_column("price", prices.at),
                              text_column("region", regions, rows), text_column("day", days, rows)};
    return (basis_data){.x = table_of(columns, 3, rows), .y = view_of(y)};
}

basis_data spelt_table(void) {
    size_t rows;
    basis_column columns[] = {
        split_column("mass", "1.234,5 kg|2 kg|?|7,25 kg|", &rows),
        split_column("day", "13/01/2024|01/02/2024|02/03/2024|~|", &rows),
        split_column(
            "at", "2024-01-01T09:00-05:00|2024-07-01T09:00-04:00|~|2024-08-01T10:00-04:00|", &rows),
        split_column("wait", "PT1M|PT2M|0 days 00:03:00|PT1H|", &rows)};
    return (basis_data){.x = table_of(columns, 4, rows), .y = split_table("1,5|2,500|3|4|")};
}

const basis_matrix *draw_labels(size_t rows, const char *const *labels, size_t count) {
    const char **cells = scratch_new(test_job, rows, 1, sizeof *cells);
    for (size_t row = 0; row < rows; row++)
        cells[row] = labels[row % count];
    basis_column column = text_column(NULL, cells, rows);
    return table_of(&column, 1, rows);
}

basis_status try_fit(basis_kind kind, const char *params, basis_data data, basis_model **model) {
    basis_document *document = parse_document("{%s}", params);
    basis_model *fitted;
    basis_status status = basis_fit(kind, document, &data, NULL, &fitted);
    basis_document_free(document);
    if (model)
        *model = fitted;
    else
        basis_model_free(fitted);
    return status;
}

basis_model *fit_table(basis_kind kind, const char *params, basis_data data) {
    basis_model *model;
    CHECK_OK(try_fit(kind, params, data, &model));
    if (!model)
        exit(EXIT_FAILURE);
    return model;
}

dense predict_table(const basis_model *model, const basis_matrix *x) {
    dense result = zeros(x->rows, 1);
    CHECK_OK(basis_evaluate(model, BASIS_PREDICTIONS, x, NULL, result.at));
    return result;
}

const char *description(const basis_model *model) {
    char *json;
    CHECK_OK(basis_model_describe(model, &json));
    return kept_text(json);
}

basis_document *manifest_document(const basis_model *model) {
    char *json;
    CHECK_OK(basis_manifest(model, true, &json));
    return parse_document("%s", kept_text(json));
}

basis_model *reopened(const basis_model *model) {
    payload saved = save(model, true);
    basis_document *manifest = manifest_document(model);
    basis_model *loaded;
    CHECK_OK(basis_load(manifest, saved.bytes, saved.size, &loaded));
    basis_document_free(manifest);
    if (!loaded)
        exit(EXIT_FAILURE);
    return loaded;
}

bool payload_has(payload saved, const char *text) {
    for (size_t at = 0; at + strlen(text) <= saved.size; at++)
        if (memcmp(saved.bytes + at, text, strlen(text)) == 0)
            return true;
    return false;
}

basis_model *adapted(basis_kind kind, const basis_document *params, basis_data data,
                     const basis_matrix *classes) {
    basis_model *empty, *added, *solved;
    CHECK_OK(
        basis_stream_start(kind, params, &data, classes, 0, BASIS_STREAM_STABLE, NULL, &empty));
    CHECK_OK(basis_stream_add(empty, &data, NULL, &added));
    CHECK_OK(basis_stream_solve(added, NULL, &solved));
    basis_model_free(empty);
    basis_model_free(added);
    return solved;
}

basis_data draw_panel(size_t times, bool daily) {
    enum { NOTE_BYTES = 16 };
    size_t series = daily ? 1 : 4, rows = series * times;
    dense numbers = zeros(4, rows), y = zeros(rows, 1);
    const char **notes = scratch_new(test_job, rows, 2, sizeof *notes), **regions = notes + rows;
    char *room = scratch_new(test_job, rows, NOTE_BYTES, 1);
    for (size_t i = 0; i < rows; i++) {
        size_t t = i / series;
        bool good = draw_normal() > 0;
        snprintf(room + i * NOTE_BYTES, NOTE_BYTES, "%s %c%c", good ? "up" : "no",
                 (int)('a' + i % 23), (int)('a' + i % 19));
        notes[i] = room + i * NOTE_BYTES;
        regions[i] = i % series % 2 ? "north" : "south";
        AT(numbers, 0, i) = (double)(i % series / 2);
        AT(numbers, 1, i) = (double)t * (daily ? 1 : 30.4375) * 86400;
        AT(numbers, 2, i) = draw_between(1, 2);
        double season = daily ? 3 * (t % 365 == 100) : sin(PI / 6 * (double)(t * (1 + i % series)));
        y.at[i] = AT(numbers, 2, i) * (t > times / 2 ? 9 : 3) *
                  exp(season + 0.4 * good + draw_normal() / 50);
    }
    basis_column columns[] = {
        text_column("note", notes, rows), number_column("shop", dense_row(numbers, 0)),
        text_column("region", regions, rows), number_column("day", dense_row(numbers, 1)),
        number_column("hours", dense_row(numbers, 2))};
    columns[3].type = BASIS_TIMES;
    return (basis_data){.x = table_of(columns, 5, rows), .y = view_of(y)};
}

bool effects_have(const basis_model *model, variable_kind kind) {
    const effect_sum *effects = model->sum.members->state;
    for (size_t t = 0; t < effects->count; t++)
        if (effects->terms[t].of.kind == kind)
            return true;
    return false;
}
