/* constantLevels has an object for each column of levels:
 *
 *     {"column": its position, "levels": [ascending texts], "constants": [places in constantNames]}
 */
#include "symbolic/files/formats.h"

static void write_column(writer *out, const constant_names *known, size_t first) {
    size_t column = known->levels[first].column;
    json_raw(out, NULL, "{");
    json_count(out, "column", column);
    json_levels(out, known, first);
    json_raw(out, "constants", "[");
    for (size_t i = first; i < known->count; i++)
        if (known->levels[i].count && known->levels[i].column == column)
            json_count(out, NULL, i);
    write_text(out, "]}");
}

void levels_write(writer *out, const constant_names *known) {
    if (known->text_bytes == 0)
        return;
    json_raw(out, "constantLevels", "[");
    for (size_t i = 0; i < known->count; i++)
        if (constant_by_column(known, known->levels[i].column) == i)
            write_column(out, known, i);
    write_text(out, "]");
}

static bool is_index(const entry *value, size_t count) {
    double number = entry_number(value);
    return number >= 0 && number < (double)count && number == floor(number);
}

static bool read_column(const entry *object, size_t inputs, constant_names *known) {
    const entry *column = entry_member(object, "column"), *texts = entry_member(object, "levels"),
                *constants = entry_member(object, "constants");
    if (!is_index(column, inputs) || !entry_is(texts, BASIS_LIST) ||
        !entry_is(constants, BASIS_LIST) ||
        constant_by_column(known, (size_t)column->number) < known->count)
        return false;
    level_list list = {texts->children, (size_t)column->number, known->text_bytes};
    slice last = slice_of("");
    FOR_EACH_ENTRY(level, texts) {
        if (level->type != BASIS_TEXT || slice_compare(last, slice_of(level->text)) >= 0 ||
            !constant_add_level(known, last = slice_of(level->text)))
            return false;
    }
    FOR_EACH_ENTRY(place, constants) {
        if (!is_index(place, known->count))
            return false;
        known->levels[(size_t)place->number] = list;
    }
    return true;
}

bool levels_read(const entry *lists, size_t inputs, constant_names *known) {
    if (!entry_is(lists, BASIS_LIST))
        return !lists;
    FOR_EACH_ENTRY(object, lists) {
        if (!read_column(object, inputs, known))
            return false;
    }
    return true;
}

static bool has_its_levels(const constant_names *known, const tree_formula *formula,
                           const tree_node *node) {
    size_t constant = constant_of_node(known, (size_t)node->right);
    return constant < known->count && constant_first_node(known, constant) == (size_t)node->right &&
           (double)known->levels[constant].count == node->value &&
           known->levels[constant].column == (size_t)formula->nodes[node->left].feature;
}

void levels_check(job *work, const basis_sym_model *model) {
    for (size_t i = 0; i < sym_formula_count(model); i++) {
        const tree_formula *formula = &model->trees[i];
        for (const tree_node *node = formula->nodes; node < formula->nodes + formula->count; node++)
            if (node->op == TREE_LEVEL && !has_its_levels(&model->constant_names, formula, node))
                job_reject(work, "the manifest's constantNames and constantLevels must give the "
                                 "levels that the payload's formulas read");
    }
}
