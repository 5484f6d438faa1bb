/* standardErrors has a list per formula. A tree's has an item per const node, which is null if that
 * was not fitted; a family's has one per fitted constant. An error is text, since a manifest's
 * numbers must stay below 2^53. */
#include <string.h>

#include "base/memory.h"
#include "symbolic/files/formats.h"
#include "symbolic/model/decimal.h"

static const char UNDETERMINED[] = "undetermined";

static void write_error(writer *out, double error) {
    json_raw(out, NULL, "\"");
    if (isfinite(error))
        write_number(out, error, 17);
    write_text(out, "%s\"", isfinite(error) ? "" : UNDETERMINED);
}

static void write_tree_errors(writer *out, const tree_formula *formula) {
    json_raw(out, NULL, "[");
    for (size_t n = 0; n < formula->count; n++)
        if (formula->fitted[n])
            write_error(out, formula->errors[n]);
        else if (formula->nodes[n].op == TREE_CONST)
            json_raw(out, NULL, "null");
    write_text(out, "]");
}

static size_t count_constants(const basis_sym_model *model, const family_formula *formula) {
    family_constant constants[FAMILY_MAX_CONSTANTS];
    return family_list_constants(formula, model->inputs, constants);
}

static void write_head_errors(writer *out, const basis_sym_model *model, const family_head *head) {
    for (size_t i = 0; i <= head->archived; i++) {
        json_raw(out, NULL, "[");
        for (size_t a = 0, count = count_constants(model, &head->formulas[i]); a < count; a++)
            write_error(out, head->errors[i].of[a]);
        write_text(out, "]");
    }
}

/* A list of the formulas' indices, which a template's model has even if it is empty. */
static void write_unconverged(writer *out, const basis_sym_model *model) {
    json_raw(out, "unconverged", "[");
    for (size_t i = 0; i < sym_formula_count(model); i++)
        if (model->trees[i].unconverged)
            json_count(out, NULL, i);
    write_text(out, "]");
}

static void read_unconverged(const entry *list, basis_sym_model *model) {
    if (!entry_is(list, BASIS_LIST))
        return;
    FOR_EACH_ENTRY(index, list) {
        for (size_t i = 0; i < sym_formula_count(model); i++)
            model->trees[i].unconverged |= entry_number(index) == (double)i;
    }
}

void constants_write(writer *out, const basis_sym_model *model) {
    if (model->constant_names.count) {
        json_raw(out, "constantNames", "[");
        for (size_t i = 0; i < model->constant_names.count; i++)
            json_text(out, NULL, model->constant_names.names[i]);
        write_text(out, "]");
        write_unconverged(out, model);
        levels_write(out, &model->constant_names);
    }
    if (!model->has_errors)
        return;
    json_raw(out, "standardErrors", "[");
    for (size_t i = 0; i < sym_formula_count(model); i++)
        if (sym_is_family(model))
            write_head_errors(out, model, &model->heads[i]);
        else
            write_tree_errors(out, &model->trees[i]);
    write_text(out, "]");
    if (model->kind == BASIS_REGRESSOR && !sym_is_family(model))
        uncertainty_write(out, model);
}

static bool read_error(const entry *item, double *error) {
    *error = INFINITY;
    if (item->type == BASIS_NULL || entry_is_text(item, UNDETERMINED))
        return true;
    return item->type == BASIS_TEXT && item->text[0] && !item->text[read_number(item->text, error)];
}

static bool read_tree_errors(const entry *list, tree_formula *formula) {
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

static bool read_names(const entry *list, const entry *levels, basis_sym_model *model) {
    constant_names *own = &model->constant_names;
    if (list->type != BASIS_LIST || list->children > MAX_NAMED_CONSTANTS)
        return false;
    FOR_EACH_ENTRY(name, list) {
        if (name->type != BASIS_TEXT || strlen(name->text) >= CONSTANT_NAME_SIZE)
            return false;
        strcpy(own->names[own->count++], name->text);
    }
    if (!levels_read(levels, model->inputs, own))
        return false;
    size_t named = constant_first_node(own, own->count);
    for (size_t i = 0; i < sym_formula_count(model); i++)
        for (size_t n = 0; n < named; n++)
            if (n >= model->trees[i].count || model->trees[i].nodes[n].op != TREE_CONST)
                return false;
    return true;
}

static bool read_errors_of_trees(const entry *lists, basis_sym_model *model) {
    if (!entry_is(lists, BASIS_LIST) || lists->children != sym_formula_count(model))
        return false;
    tree_formula *formula = model->trees;
    FOR_EACH_ENTRY(list, lists) {
        if (!read_tree_errors(list, formula++))
            return false;
    }
    return true;
}

static bool read_errors_of_families(job *work, const entry *lists, basis_sym_model *model) {
    if (!entry_is(lists, BASIS_LIST) ||
        lists->children != model->outputs + sym_frontier_length(model))
        return false;
    const entry *list = lists + 1;
    for (family_head *head = model->heads; head < model->heads + model->outputs; head++) {
        head->errors = memory_new(work, 1 + head->archived, 1, sizeof *head->errors);
        for (size_t i = 0; head->errors && i <= head->archived; i++, list += list->span) {
            if (list->type != BASIS_LIST ||
                list->children != count_constants(model, &head->formulas[i]))
                return false;
            double *error = head->errors[i].of;
            FOR_EACH_ENTRY(item, list) {
                if (!read_error(item, error++))
                    return false;
            }
        }
    }
    return job_ok(work);
}

/* Metadata is open to other writers, so what does not suit the payload is only left unread. */
void constants_read(job *work, const entry *metadata, basis_sym_model *model) {
    const entry *names = entry_member(metadata, "constantNames");
    const entry *errors = entry_member(metadata, "standardErrors");
    if (sym_is_family(model)) {
        model->has_errors = read_errors_of_families(work, errors, model);
        return;
    }
    basis_sym_model *draft = model_draft(work, model);
    if (!draft)
        return;
    if (names && read_names(names, entry_member(metadata, "constantLevels"), draft))
        model->constant_names = draft->constant_names;
    levels_check(work, model);
    model->has_errors = read_errors_of_trees(errors, draft);
    if (model->has_errors)
        memcpy(model->trees, draft->trees, sym_formula_count(model) * sizeof *model->trees);
    read_unconverged(entry_member(metadata, "unconverged"), model);
    if (model->has_errors)
        uncertainty_read(work, entry_member(metadata, "uncertainty"), model);
}
