#include "symbolic/model/names.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/sizes.h"

column_names column_names_of(job *work, const schema *table, size_t inputs) {
    const char **names =
        schema_has_names(table) ? scratch_new(work, inputs, 1, sizeof *names) : NULL;
    for (size_t c = 0; names && c < inputs; c++)
        names[c] = table->column[c].name;
    return (column_names){inputs, names, NULL};
}

column_names column_names_read(job *work, const basis_document *names, size_t inputs) {
    column_names columns = {inputs, NULL, NULL};
    const entry *list = names ? document_root(work, names, BASIS_LIST, "the column names") : NULL;
    if (list && list->children != inputs)
        job_reject(work, "there are %zu column names for %zu features", list->children, inputs);
    if (!list || !(columns.names = scratch_new(work, inputs, 1, sizeof *columns.names)))
        return columns;
    size_t column = 0;
    FOR_EACH_ENTRY(name, list) {
        if (name->type != BASIS_TEXT)
            job_reject(work, "the name of column %zu is not text", column);
        columns.names[column++] = name->text;
    }
    return columns;
}

const char *column_name(column_names columns, size_t column, phrase *spare) {
    if (columns.names)
        return columns.names[column];
    snprintf(spare->text, sizeof spare->text, "x%zu", column);
    return spare->text;
}

static void count_name(job *work, column_names columns, size_t source, double uses, double *total) {
    if (!columns.names || source >= columns.count || uses == 0 || !job_ok(work))
        return;
    for (const char *at = columns.names[source]; *at; at++)
        *total += uses * ((unsigned char)*at < ' ' ? 6 : 1 + (*at == '"' || *at == '\\'));
    if (*total > MAX_NAME_TEXT)
        job_reject(work, "the text would spend more than %d MiB on column names; shorten them",
                   MAX_NAME_TEXT >> 20);
}

void count_tree_names(job *work, const tree_formula *formula, column_names columns, double *total) {
    double uses[TREE_MAX_NODES] = {0};
    uses[formula->count - 1] = 1;
    for (size_t i = formula->count; i-- > 0;) {
        const tree_node *node = &formula->nodes[i];
        if (node->op == TREE_VAR)
            count_name(work, columns, (size_t)node->feature, uses[i], total);
        if (node->left >= 0)
            uses[node->left] += uses[i];
        if (node->right >= 0)
            uses[node->right] += uses[i];
    }
}

void count_family_names(job *work, const family_formula *formula, column_names columns,
                        double *total) {
    for (const family_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        count_name(work, columns, term->a, 1, total);
        count_name(work, columns, term->b, !family_is_unary(term->op), total);
    }
}

/* An identifier that is neither a function nor the name of a term. */
static bool is_plain(const char *name) {
    static const char *const RESERVED[] = {"abs",  "sqrt", "log", "exp", "sin",   "cos",
                                           "tanh", "min",  "max", "pow", "clamp", "pi"};
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++)
        if (strcmp(name, RESERVED[i]) == 0)
            return false;
    return strspn(name, LETTERS) > 0 && !name[strspn(name, LETTERS DIGITS)] &&
           !(name[0] == 't' && name[1] && !name[1 + strspn(name + 1, DIGITS)]);
}

void write_source(writer *out, size_t source, column_names columns) {
    if (source >= columns.count)
        write_text(out, "t%zu", source - columns.count);
    else if (!columns.names)
        write_text(out, "x%zu", source);
    else if (is_plain(columns.names[source]))
        write_bytes(out, columns.names[source], strlen(columns.names[source]));
    else
        write_quoted(out, columns.names[source]);
}
