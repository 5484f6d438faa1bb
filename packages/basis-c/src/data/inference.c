#include "data/inference.h"

#include "base/memory.h"
#include "data/levels.h"
#include "data/names.h"
#include "data/recognition.h"
#include "data/repeats.h"
#include "data/table.h"

void mark_categorical(job *work, schema *table, const parameters *params) {
    const bool *listed =
        params->categorical || params->text ? declared_levels(work, table, params) : NULL;
    for (size_t c = 0; c < table->columns && listed; c++)
        if (listed[c])
            table->column[c].kind = COLUMN_CATEGORY;
}

void check_level(job *work, const dataset *rows, size_t column, slice text) {
    check_text_length(work, rows, column, text);
    if (!slice_is_utf8(text))
        job_reject(work, "column %s of X has text that is not UTF-8",
                   phrase_of_column(rows->schema, column).text);
}

sorted_cells learn_quantity(job *work, const dataset *rows, column_reader from, bool only_with_gaps,
                            column_schema *facts) {
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++)
        facts->has_gaps |= isnan(reader_cell(&from, dataset_source_row(rows, row)));
    size_t wanted = only_with_gaps && !facts->has_gaps ? 0 : rows->rows;
    sorted_cells cells = {scratch_uninitialised(work, wanted, 1, sizeof *cells.at), 0};
    for (size_t row = 0; row < wanted && job_continues(work, row); row++) {
        double cell = reader_cell(&from, dataset_source_row(rows, row));
        if (!isnan(cell))
            cells.at[cells.count++] = (weighted_value){cell + 0.0, dataset_weight(rows, row)};
    }
    if (!job_ok(work) || !cells.count)
        return (sorted_cells){0};
    order_values(cells.at, cells.count);
    facts->fill = order_quantile(cells.at, cells.count, 0.5);
    return cells;
}

bool learn_scale(job *work, const dataset *rows, size_t column, const level_set *earlier,
                 column_schema *facts) {
    basis_column source = matrix_column(rows->x, column);
    factor found = factor_of(work, &source, rows);
    size_t listed = earlier ? earlier->count : source.text_count, count = 0;
    slice *texts = scratch_new(work, listed, 1, sizeof *texts);
    char room[NUMBER_TEXT];
    for (size_t l = 0; l < listed && job_ok(work); l++) {
        texts[count] = earlier ? earlier->exact[l].text : level_text(found.values[l].value, room);
        check_level(work, rows, column, texts[count]);
        count += texts[count].length > 0;
    }
    level_set *scale = count && count <= MAX_LEVELS ? level_set_new(work, texts, count) : NULL;
    bool whole = scale && level_set_is_distinct(scale);
    for (size_t v = 0; v < found.count && whole; v++) {
        slice text = level_text(found.values[v].value, room);
        whole = !found.values[v].rows || !text.length || !isnan(level_set_find(work, scale, text));
    }
    if (!whole)
        level_set_free(scale);
    facts->known = whole ? scale : NULL;
    facts->levels = whole ? count : 0;
    return whole;
}

/* Whether a level's rows are all copies of one shows only once every column can be read. True if
 * any column changed. */
static bool settle_levels(job *work, schema *table, const dataset *rows) {
    scratch_mark mark = scratch_top(work);
    bool **stands = standing_levels(work, rows), changed = false;
    for (size_t c = 0; c < table->columns && job_ok(work); c++)
        if (stands[c])
            changed |=
                kind_of(&table->column[c])->settle(work, rows, c, stands[c], &table->column[c]);
    scratch_release(work, mark);
    return changed;
}

bool infer_schema(job *work, schema *table, const parameters *params, dataset *rows) {
    rows->schema = table;
    table->target_form = rows->target_form;
    if (schema_has_names(table) || schema_take_names(work, table, rows->x))
        mark_categorical(work, table, params);
    rows->x = matrix_as_block(work, rows->x);
    bool complete = matrix_is_complete(work, rows->x);
    table_conventions conventions = {.rows = rows};
    scratch_mark mark = scratch_top(work);
    for (size_t c = 0; c < table->columns && job_ok(work); c++) {
        column_schema *facts = &table->column[c];
        if (!column_has_levels(facts))
            recognise_column(work, &conventions, c, facts);
        kind_of(facts)->learn(work, rows, c, complete, facts);
        scratch_release(work, mark);
    }
    while (schema_count_inputs(work, table) && table_attach(work, rows, complete) &&
           settle_levels(work, table, rows))
        scratch_release(work, mark);
    return job_ok(work);
}
