#include "symbolic/model/inputs.h"

#include "base/memory.h"
#include "data/levels.h"
#include "data/names.h"
#include "data/table.h"

static void mark_tree_inputs(const tree_formula *formula, bool *is_read) {
    bool needed[TREE_MAX_NODES] = {0};
    needed[formula->count - 1] = true;
    for (size_t n = formula->count; n-- > 0;) {
        const tree_node *node = &formula->nodes[n];
        if (!needed[n])
            continue;
        if (node->op == TREE_VAR)
            is_read[node->feature] = true;
        if (node->left >= 0)
            needed[node->left] = true;
        if (node->right >= 0)
            needed[node->right] = true;
    }
}

static void mark_family_inputs(const family_formula *formula, size_t inputs, bool *is_read) {
    bool is_source[FAMILY_MAX_TERMS] = {0};
    family_mark_sources(formula, inputs, is_source);
    for (size_t t = 0; t < formula->count; t++) {
        const family_term *term = &formula->terms[t];
        if (term->coefficient == 0 && !is_source[t])
            continue;
        if (term->a < inputs)
            is_read[term->a] = true;
        if (term->b < inputs && !family_is_unary(term->op))
            is_read[term->b] = true;
    }
}

static void reject_gap(job *work, const schema *table, size_t column, size_t row) {
    job_reject(work, "X has a gap at row %zu, column %s, whose level chooses a constant", row,
               phrase_of_column(table, column).text);
}

static void learn_levels(job *work, const schema *table, const dataset *rows, size_t column,
                         constant_names *known) {
    basis_column source = matrix_column(rows->x, column);
    factor values = factor_of(work, &source, rows);
    if (values.missing.rows)
        reject_gap(work, table, column, values.missing.first_row);
    tally found = tally_of(work, &values);
    level_list list = {found.count, column, known->text_bytes};
    if (found.count > TREE_MAX_NODES)
        job_reject(work, "template: column %s has %zu levels, and a formula at most %d nodes",
                   phrase_of_column(table, column).text, found.count, TREE_MAX_NODES);
    for (size_t level = 0; level < found.count && job_ok(work); level++)
        if (!slice_is_utf8(found.texts[level]) || !constant_add_level(known, found.texts[level]))
            job_reject(work, "template: the levels of column %s must be UTF-8, in under %d KiB",
                       phrase_of_column(table, column).text, LEVEL_TEXT_BYTES >> 10);
    for (size_t i = 0; i < known->count; i++)
        if (known->levels[i].count && known->levels[i].column == column)
            known->levels[i] = list;
}

static level_set *known_levels(job *work, const constant_names *known, size_t constant) {
    slice texts[TREE_MAX_NODES];
    for (size_t level = 0; level < known->levels[constant].count; level++)
        texts[level] = slice_of(constant_level(known, constant, level));
    return level_set_new(work, texts, known->levels[constant].count);
}

/* Rows of weight zero get the first level. */
static const double *code_levels(job *work, const schema *table, const basis_column *source,
                                 const dataset *rows, const constant_names *known,
                                 size_t constant) {
    size_t column = known->levels[constant].column;
    factor values = factor_of(work, source, rows);
    if (values.missing.rows)
        reject_gap(work, table, column, values.missing.first_row);
    double *by_code = scratch_doubles(work, values.count, 1),
           *codes = scratch_doubles(work, rows->x->rows, 1);
    level_set *levels = known_levels(work, known, constant);
    const factor_value *unknown = NULL;
    char room[NUMBER_TEXT];
    for (size_t v = 0; v < values.count && job_continues(work, v); v++) {
        const factor_value *one = &values.values[v];
        slice text = level_text(one->value, room);
        if (one->rows && text.length == 0)
            reject_gap(work, table, column, one->first_row);
        else if (one->rows && isnan(by_code[v] = level_set_find(work, levels, text)))
            unknown = earlier_value(unknown, one);
    }
    level_set_free(levels);
    if (unknown)
        job_reject(work,
                   "X has %s at row %zu, column %s; the fit saw no such level, so %s has no value "
                   "for it",
                   phrase_of_scalar(unknown->value).text, unknown->first_row,
                   phrase_of_column(table, column).text,
                   phrase_quoted(known->names[constant], "'").text);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++)
        codes[dataset_source_row(rows, i)] =
            by_code[factor_code(&values, dataset_source_row(rows, i))];
    return codes;
}

static bool has_levels(const constant_names *known) {
    for (size_t i = 0; i < known->count; i++)
        if (known->levels[i].count)
            return true;
    return false;
}

static const basis_matrix *as_numbers(job *work, const schema *table, const dataset *rows,
                                      const bool *is_read, const constant_names *known) {
    static const double ZERO = 0;
    const basis_matrix *x = rows->x;
    basis_column *columns = scratch_new(work, x->cols, 1, sizeof *columns);
    for (size_t c = 0; c < x->cols && job_ok(work); c++) {
        basis_column source = matrix_column(x, c);
        size_t constant = constant_by_column(known, c);
        if (constant < known->count)
            source =
                (basis_column){.name = source.name,
                               .data = code_levels(work, table, &source, rows, known, constant),
                               .stride = sizeof(double)};
        else if (!is_read[c])
            source = (basis_column){.name = source.name, .data = &ZERO};
        columns[c] = source;
    }
    return table_as_numbers(work, table, matrix_of_columns(work, columns, x->rows, x->cols));
}

const basis_matrix *model_inputs(job *work, const basis_sym_model *model, const basis_matrix *x) {
    x = job_ok(work) ? schema_align(work, model->schema, x) : NULL;
    x = x && matrix_check_columns(work, x, model->inputs) ? matrix_as_block(work, x) : NULL;
    if (!x || (!has_levels(&model->constant_names) && matrix_is_complete(work, x)))
        return x;
    bool *is_read = scratch_new(work, model->inputs, 1, sizeof *is_read);
    for (size_t head = 0; head < model->outputs && is_read; head++)
        if (sym_is_family(model))
            mark_family_inputs(model->heads[head].formulas, model->inputs, is_read);
        else
            mark_tree_inputs(&model->trees[head], is_read);
    return as_numbers(work, model->schema, &(dataset){.x = x, .rows = x->rows}, is_read,
                      &model->constant_names);
}

const basis_matrix *template_inputs(job *work, const schema *table, const basis_data *data,
                                    const bool *is_read, constant_names *constants) {
    dataset rows;
    if (!dataset_open_rows(work, data, &rows) || !dataset_require_rows(work, &rows))
        return NULL;
    for (size_t c = 0; c < data->x->cols && job_ok(work); c++)
        if (constant_by_column(constants, c) < constants->count)
            learn_levels(work, table, &rows, c, constants);
    return as_numbers(work, table, &rows, is_read, constants);
}
