/* standardErrors has a list per formula, with an item per const node: null for one that was not
 * fitted, and otherwise text, since a manifest's numbers must stay below 2^53. */
#include <string.h>

#include "symbolic/files/formats.h"
#include "symbolic/model/decimal.h"

static const char UNDETERMINED[] = "undetermined";

void constants_write(writer *out, const basis_sym_model *model) {
    if (model->constant_names.count) {
        json_raw(out, "constantNames", "[");
        for (size_t i = 0; i < model->constant_names.count; i++)
            json_text(out, NULL, model->constant_names.names[i]);
        write_text(out, "]");
    }
    if (!model->has_errors)
        return;
    json_raw(out, "standardErrors", "[");
    for (size_t i = 0; i < model->outputs + model->frontier_count; i++) {
        const tree_formula *formula = &model->trees[i];
        json_raw(out, NULL, "[");
        for (size_t n = 0; n < formula->count; n++) {
            if (formula->nodes[n].op != TREE_CONST)
                continue;
            json_raw(out, NULL, formula->fitted[n] ? "\"" : "null");
            if (!formula->fitted[n])
                continue;
            if (isfinite(formula->errors[n]))
                write_number(out, formula->errors[n], 17);
            write_text(out, "%s\"", isfinite(formula->errors[n]) ? "" : UNDETERMINED);
        }
        write_text(out, "]");
    }
    write_text(out, "]");
}

static bool read_error(const entry *item, double *error) {
    *error = INFINITY;
    if (item->type == BASIS_NULL || entry_is_text(item, UNDETERMINED))
        return true;
    return item->type == BASIS_TEXT && item->text[0] && !item->text[read_number(item->text, error)];
}

static bool read_errors(const entry *list, tree_formula *formula) {
    const entry *item = list + 1, *end = list + list->span;
    for (size_t n = 0; n < formula->count; n++) {
        if (formula->nodes[n].op != TREE_CONST)
            continue;
        if (item == end || !read_error(item, &formula->errors[n]))
            return false;
        formula->fitted[n] = item++->type != BASIS_NULL;
    }
    return list->type == BASIS_LIST && item == end;
}

static bool read_names(const entry *list, basis_sym_model *model) {
    constant_names *own = &model->constant_names;
    if (list->type != BASIS_LIST || list->children > MAX_NAMED_CONSTANTS)
        return false;
    FOR_EACH_ENTRY(name, list) {
        if (name->type != BASIS_TEXT || strlen(name->text) >= CONSTANT_NAME_SIZE)
            return false;
        for (size_t i = 0; i < model->outputs + model->frontier_count; i++)
            if (own->count >= model->trees[i].count ||
                model->trees[i].nodes[own->count].op != TREE_CONST)
                return false;
        strcpy(own->names[own->count++], name->text);
    }
    return true;
}

static bool read_all_errors(const entry *lists, basis_sym_model *model) {
    if (!entry_is(lists, BASIS_LIST) || lists->children != model->outputs + model->frontier_count)
        return false;
    tree_formula *formula = model->trees;
    FOR_EACH_ENTRY(list, lists) {
        if (!read_errors(list, formula++))
            return false;
    }
    return true;
}

/* Metadata is open to other writers, so what does not suit the payload is only left unread. */
void constants_read(job *work, const entry *metadata, basis_sym_model *model) {
    const entry *names = entry_member(metadata, "constantNames");
    basis_sym_model *draft = model_draft(work, model);
    if (!draft)
        return;
    if (names && read_names(names, draft))
        model->constant_names = draft->constant_names;
    model->has_errors = read_all_errors(entry_member(metadata, "standardErrors"), draft);
    if (model->has_errors)
        memcpy(model->trees, draft->trees,
               (model->outputs + model->frontier_count) * sizeof *model->trees);
}
