#include "data/names.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "data/matrix.h"
#include "params/scalar.h"

enum { NAMES_SHOWN = 10 };

/* Names for a message, of which two lists must fit in it. */
typedef struct name_list {
    phrase shown;
    size_t count, hidden;
} name_list;

static void list_name(name_list *list, const char *name) {
    phrase quoted = phrase_quoted(name, "'");
    if (list->count++ < NAMES_SHOWN &&
        strlen(list->shown.text) + strlen(quoted.text) < JOB_MESSAGE_SIZE / 3)
        phrase_append(&list->shown, "%s", quoted.text);
    else
        list->hidden++;
}

static phrase phrase_of_list(name_list list) {
    size_t used = strlen(list.shown.text);
    if (list.hidden)
        snprintf(list.shown.text + used, sizeof list.shown.text - used, " and %zu more",
                 list.hidden);
    return list.shown;
}

static bool has_names(const basis_matrix *x) {
    return x->columns && x->cols && x->columns[0].name;
}

static placed_scalar *sorted_names(job *work, const basis_matrix *x) {
    scalar *names = scratch_new(work, x->cols, 1, sizeof *names);
    for (size_t c = 0; c < x->cols && job_ok(work); c++) {
        names[c] = (scalar){SCALAR_TEXT, 0, x->columns[c].name};
        if (!names[c].text)
            job_reject(work, "column %zu of X has no name, but others have", c);
    }
    return scalars_sorted(work, names, x->cols);
}

/* Only the names that are `wanted` count, by X's position; NULL wants all. */
static bool refuse_repeats(job *work, const placed_scalar *sorted, size_t count,
                           const bool *wanted) {
    name_list repeated = {0};
    for (size_t first = 0, end; first < count; first = end) {
        bool counts = !wanted;
        for (end = first; end < count && !scalar_compare(sorted[first].value, sorted[end].value);
             end++)
            counts |= wanted && wanted[sorted[end].place];
        if (counts && end - first > 1)
            list_name(&repeated, sorted[first].value.text);
    }
    return !repeated.count ||
           job_reject(work, "X has repeated column names: %s", phrase_of_list(repeated).text);
}

bool schema_take_names(job *work, schema *table, const basis_matrix *x) {
    const placed_scalar *sorted = has_names(x) ? sorted_names(work, x) : NULL;
    if (sorted && refuse_repeats(work, sorted, x->cols, NULL))
        for (size_t c = 0; c < x->cols; c++)
            table->column[c].name = text_copy(work, x->columns[c].name, "a column's name");
    return job_ok(work);
}

bool schema_read_names(job *work, schema *table, const entry *list) {
    bool listed = entry_is(list, BASIS_LIST) && list->children == table->columns && table->columns;
    scalar *names = listed ? scratch_new(work, table->columns, 1, sizeof *names) : NULL;
    if (!names)
        return false;
    for (size_t c = 0; c < table->columns; c++)
        if (list[c + 1].type != BASIS_TEXT)
            return false;
        else
            names[c] = (scalar){SCALAR_TEXT, 0, list[c + 1].text};
    if (!scalars_are_distinct(work, names, table->columns))
        return false;
    for (size_t c = 0; c < table->columns; c++)
        table->column[c].name = text_copy(work, names[c].text, "a column's name");
    return job_ok(work);
}

void document_add_names(job *work, basis_document *document, const char *key, const schema *table) {
    document_open(work, document, key, schema_has_names(table) ? BASIS_LIST : BASIS_NULL);
    if (!schema_has_names(table))
        return;
    for (size_t c = 0; c < table->columns; c++)
        document_add(work, document, NULL, BASIS_TEXT, table->column[c].name, 0);
    document_close(work, document);
}

static void reject_lacking(job *work, name_list lacking, const basis_matrix *x) {
    name_list present = {0};
    for (size_t c = 0; c < x->cols; c++)
        list_name(&present, x->columns[c].name);
    job_reject(work, "X lacks columns that the model was fitted on: %s; it has %s",
               phrase_of_list(lacking).text, phrase_of_list(present).text);
}

static bool is_aligned(const schema *table, const basis_matrix *x) {
    if (x->cols != table->columns)
        return false;
    for (size_t c = 0; c < x->cols; c++)
        if (!x->columns[c].name || strcmp(x->columns[c].name, table->column[c].name) != 0)
            return false;
    return true;
}

const basis_matrix *schema_align(job *work, const schema *table, const basis_matrix *x) {
    if (!schema_has_names(table) || !has_names(x))
        return !table->columns || matrix_check_columns(work, x, table->columns) ? x : NULL;
    /* For a single record, sorting the names would cost more than the prediction. */
    if (is_aligned(table, x))
        return x;
    const placed_scalar *sorted = sorted_names(work, x);
    bool *wanted = scratch_new(work, x->cols, 1, sizeof *wanted);
    basis_column *columns = scratch_new(work, table->columns, 1, sizeof *columns);
    if (!columns)
        return NULL;
    name_list lacking = {0};
    for (size_t c = 0; c < table->columns; c++) {
        const char *name = table->column[c].name;
        size_t place = scalars_find(sorted, x->cols, (scalar){SCALAR_TEXT, 0, name});
        if (place == x->cols) {
            list_name(&lacking, name);
            continue;
        }
        wanted[place] = true;
        columns[c] = x->columns[place];
    }
    if (refuse_repeats(work, sorted, x->cols, wanted) && lacking.count)
        reject_lacking(work, lacking, x);
    return matrix_of_columns(work, columns, x->rows, table->columns);
}

/* NULL if the columns have no names. */
static const placed_scalar *sorted_columns(job *work, const schema *table) {
    scalar *names =
        schema_has_names(table) ? scratch_new(work, table->columns, 1, sizeof *names) : NULL;
    for (size_t c = 0; c < table->columns && names; c++)
        names[c] = (scalar){SCALAR_TEXT, 0, table->column[c].name};
    return names ? scalars_sorted(work, names, table->columns) : NULL;
}

static size_t find_column(job *work, const schema *table, const placed_scalar *sorted,
                          const entry *column, const char *asker) {
    bool by_name = column->type == BASIS_TEXT;
    if (!by_name && (column->type != BASIS_INTEGER || !(column->number >= 0)))
        return job_reject(work, "%s takes a column's name, or its position from 0; got %s", asker,
                          phrase_of_entry(column).text);
    if (!by_name && column->number >= (double)table->columns)
        return job_reject(work, "%s has the position %.0f, but X has %zu columns", asker,
                          column->number, table->columns);
    size_t position = by_name ? 0 : (size_t)column->number;
    phrase digits = phrase_of_column(NULL, position);
    scalar name = {SCALAR_TEXT, 0, by_name ? column->text : digits.text};
    size_t named = sorted ? scalars_find(sorted, table->columns, name) : table->columns;
    if (by_name && named == table->columns)
        return job_reject(work, "%s names %s, %s", asker, phrase_quoted(column->text, "'").text,
                          sorted ? "which is not a column of X"
                                 : "but X has no column names; give positions");
    if (!by_name && named < table->columns && named != position)
        return job_reject(work,
                          "%s has %zu, which is the position of column %s but the name of another; "
                          "give the name that you mean, as text",
                          asker, position, phrase_of_column(table, position).text);
    return by_name ? named : position;
}

size_t schema_find_column(job *work, const schema *table, const entry *column, const char *asker) {
    scratch_mark mark = scratch_top(work);
    size_t found = find_column(work, table, sorted_columns(work, table), column, asker);
    scratch_release(work, mark);
    return found;
}

bool *listed_columns(job *work, const schema *table, const parameters *params, param_id id) {
    const entry *list = parameter_document(params, id);
    const placed_scalar *sorted = list ? sorted_columns(work, table) : NULL;
    bool *listed = scratch_new(work, table->columns, 1, sizeof *listed);
    if (list && listed) {
        FOR_EACH_ENTRY(item, list) {
            listed[find_column(work, table, sorted, item, PARAM_RULES[id].name)] = true;
        }
    }
    return listed;
}

bool *declared_levels(job *work, const schema *table, const parameters *params) {
    bool *listed = listed_columns(work, table, params, PARAM_CATEGORICAL);
    const bool *texts = listed_columns(work, table, params, PARAM_TEXT_COLUMNS);
    for (size_t c = 0; c < table->columns && job_ok(work); c++)
        listed[c] |= texts[c];
    return job_ok(work) ? listed : NULL;
}

phrase phrase_of_column(const schema *table, size_t column) {
    if (table && schema_has_names(table))
        return phrase_quoted(table->column[column].name, "'");
    phrase position;
    snprintf(position.text, sizeof position.text, "%zu", column);
    return position;
}

phrase phrase_of_input(const dataset *rows, size_t j) {
    const schema *table =
        rows->schema && rows->schema->inputs == rows->inputs ? rows->schema : NULL;
    return phrase_of_column(table, table ? schema_column_of(table, j) : j);
}
