#include "model/monotonic.h"

#include "data/names.h"
#include "ensemble/settings.h"

/* JSON and JavaScript spell every key as text, so digits that are no column's name are a position.
 */
static size_t column_of(job *work, const schema *table, const entry *key) {
    slice rest = slice_of(key->type == BASIS_TEXT ? key->text : ""),
          digits = slice_skip_digits(&rest);
    bool position = digits.length && !rest.length;
    for (size_t c = 0; c < table->columns && position && schema_has_names(table); c++)
        position = strcmp(table->column[c].name, key->text) != 0;
    entry spelt = {.type = BASIS_INTEGER, .number = digits_value(digits)};
    return schema_find_column(work, table, position ? &spelt : key, "monotonic");
}

bool monotonic_mark(job *work, const parameters *params, dataset *rows) {
    if (!parameters_constrain(params))
        return job_ok(work);
    int *directions = scratch_new(work, rows->schema->columns, 1, sizeof *directions);
    FOR_EACH_ENTRY(pair, document_value(params->monotonic)) {
        size_t column = column_of(work, rows->schema, pair + 1);
        if (!job_ok(work))
            return false;
        if (directions[column])
            return job_reject(work, "monotonic has column %s twice",
                              phrase_of_column(rows->schema, column).text);
        directions[column] = (int)pair_value(pair)->number;
    }
    rows->directions = directions;
    return true;
}

bool monotonic_attach(job *work, const parameters *params, dataset *rows) {
    if (!parameters_constrain(params))
        return job_ok(work);
    if (rows->classes && rows->outputs > 2)
        return job_reject(work, "monotonic needs a regressor or two classes, but y has %zu classes",
                          rows->outputs);
    if (!ensemble_is_wanted(&params->given, rows->outputs))
        return reject_one_map(work, "monotonic");
    if (!monotonic_mark(work, params, rows))
        return false;
    for (size_t c = 0; c < rows->schema->columns; c++) {
        const column_schema *of = &rows->schema->column[c];
        /* A column that has had only gaps, as in a stream's first batches, has no effect yet. */
        if (rows->directions[c] && !column_is_quantity(of) && !(of->has_gaps && of->levels == 0))
            return job_reject(work,
                              "monotonic has column %s, which is a category and so has no order; "
                              "give it as numbers or as an ordered categorical that has every "
                              "level, or drop its constraint",
                              phrase_of_column(rows->schema, c).text);
    }
    return true;
}
