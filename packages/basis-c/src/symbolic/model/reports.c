#include "symbolic/model/reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "symbolic/model/dimensions.h"

enum { LOSS_DIGITS = 4, LOSS_WIDTH = 12, LISTED_NAMES = 3 };

static bool is_taken(const constant_names *known, const char *name) {
    for (size_t i = 0; i < known->count; i++)
        if (strcmp(known->names[i], name) == 0)
            return true;
    return false;
}

static void write_constant(writer *out, const char *name, double value, double error) {
    json_raw(out, NULL, "[");
    json_text(out, NULL, name);
    json_real(out, NULL, value);
    if (isinf(error))
        json_raw(out, NULL, "1e999");
    else
        json_real(out, NULL, error);
    write_text(out, "]");
}

static const char *next_name(const constant_names *known, size_t *unnamed, char *name) {
    do
        snprintf(name, CONSTANT_NAME_SIZE, "c%zu", (*unnamed)++);
    while (is_taken(known, name));
    return name;
}

/* A template's constant, with its level if it has one. In scratch memory; "" after a failure. */
static const char *name_of_node(job *work, const constant_names *known, size_t node) {
    size_t constant = constant_of_node(known, node);
    if (!known->levels[constant].count)
        return known->names[constant];
    const char *level =
        constant_level(known, constant, node - constant_first_node(known, constant));
    size_t size = CONSTANT_NAME_SIZE + strlen(level) + 2;
    char *name = scratch_new(work, size, 1, 1);
    if (name)
        snprintf(name, size, "%s[%s]", known->names[constant], level);
    return name ? name : "";
}

static const char *name_of_constant(job *work, const constant_names *known, size_t node,
                                    size_t *unnamed, char *spare) {
    return node < constant_first_node(known, known->count) ? name_of_node(work, known, node)
                                                           : next_name(known, unnamed, spare);
}

void write_constants(writer *out, const basis_sym_model *model, size_t index) {
    if (!check_formula_index(out->work, model, index))
        return;
    const constant_names *known = &model->constant_names;
    char name[CONSTANT_NAME_SIZE];
    size_t unnamed = 0;
    write_text(out, "[");
    if (sym_is_family(model)) {
        const family_head *head = &model->heads[index];
        family_constant constants[FAMILY_MAX_CONSTANTS];
        size_t count = family_list_constants(head->formulas, model->inputs, constants);
        for (size_t a = 0; a < count; a++)
            write_constant(out, next_name(known, &unnamed, name), constants[a].value,
                           model->has_errors ? head->errors->of[a] : NAN);
    } else {
        const tree_formula *formula = &model->trees[index];
        for (size_t n = 0; n < formula->count; n++)
            if (formula->fitted[n])
                write_constant(out, name_of_constant(out->work, known, n, &unnamed, name),
                               formula->nodes[n].value, formula->errors[n]);
    }
    write_text(out, "]");
}

static void write_unit_pair(writer *out, const char *name, const table_units *units,
                            const unit *own) {
    writer plain = {.work = out->work};
    write_unit(&plain, units, own);
    char *text = writer_finish(&plain);
    json_raw(out, NULL, "[");
    json_text(out, NULL, name);
    json_text(out, NULL, text ? text : "");
    write_text(out, "]");
    free(text);
}

static void list_constant_units(writer *out, const basis_sym_model *model,
                                const tree_formula *formula, const table_units *units) {
    const unit *found = constant_units(out->work, units, formula);
    if (!found)
        job_reject(out->work, "this formula is not consistent with the units");
    char spare[CONSTANT_NAME_SIZE];
    write_text(out, "[");
    for (size_t n = 0, unnamed = 0; found && n < formula->count; n++)
        if (formula->fitted[n])
            write_unit_pair(out,
                            name_of_constant(out->work, &model->constant_names, n, &unnamed, spare),
                            units, &found[n]);
    write_text(out, "]");
}

void write_constant_units(writer *out, const basis_sym_model *model, size_t index,
                          const entry *params) {
    job *work = out->work;
    const entry *given = sym_given(params, SYM_UNITS);
    if (!units_have_their_form(given) || sym_is_family(model))
        job_reject(work, "constants have units only if the fit was given units");
    bool *is_number = scratch_new(work, model->inputs, 1, sizeof *is_number);
    column_names columns = column_names_of(work, model->schema, model->inputs);
    if (!check_formula_index(work, model, index))
        return;
    const tree_formula *formula = &model->trees[index];
    const constant_names *known = &model->constant_names;
    for (const tree_node *node = formula->nodes; node < formula->nodes + formula->count; node++)
        if (node->op == TREE_VAR)
            is_number[node->feature] =
                constant_by_column(known, (size_t)node->feature) == known->count;
    table_units *units = units_read(work, given, columns, is_number);
    if (units)
        list_constant_units(out, model, formula, units);
    memory_free(units);
}

static void start_row(writer *out, bool in_use, size_t index, double complexity, double loss) {
    write_text(out, "\n%c %5zu  %10.0f  ", in_use ? '*' : ' ', index, complexity);
    size_t start = out->size;
    write_number(out, loss, LOSS_DIGITS);
    write_text(out, "%*s", (int)(LOSS_WIDTH - (out->size - start)), "");
}

static bool is_output(const basis_sym_model *model, const tree_formula *formula) {
    for (const tree_formula *own = model->trees; own < model->trees + model->outputs; own++)
        if (own->count == formula->count &&
            memcmp(own->nodes, formula->nodes, own->count * sizeof *own->nodes) == 0)
            return true;
    return false;
}

void write_frontier_table(writer *out, const basis_sym_model *model, column_names columns) {
    count_frontier_names(out->work, model, columns);
    write_text(out, "  index  complexity  %-*sformula", LOSS_WIDTH, "loss");
    size_t index = 0;
    for (; index < model->frontier_count && job_ok(out->work); index++) {
        const tree_formula *formula = &model->trees[model->outputs + index];
        start_row(out, is_output(model, formula), index, formula->complexity, formula->valid_loss);
        write_tree_text(out, formula, columns);
    }
    for (const family_head *head = model->heads; head < model->heads + model->outputs; head++)
        for (size_t i = 1; i <= head->archived && job_ok(out->work); i++) {
            const family_formula *formula = &head->formulas[i], *used = head->formulas;
            bool in_use = formula->objective == used->objective && formula->bias == used->bias;
            start_row(out, in_use, index++, formula->complexity, formula->valid_loss);
            write_family_text(out, formula, columns);
        }
}

/* The template's constants that have no finite standard error in one of the outputs. */
static phrase undetermined_names(job *work, const basis_sym_model *model) {
    phrase names = {""};
    size_t listed = 0;
    const constant_names *known = &model->constant_names;
    for (size_t n = 0; n < constant_first_node(known, known->count); n++) {
        bool undetermined = false;
        for (size_t i = 0; i < model->outputs; i++)
            undetermined |= isinf(model->trees[i].errors[n]);
        if (undetermined && listed++ < LISTED_NAMES)
            phrase_append(&names, "%s", phrase_quoted(name_of_node(work, known, n), "'").text);
    }
    if (listed > LISTED_NAMES)
        phrase_append(&names, "%s", "...");
    return names;
}

void json_convergence(writer *out, const basis_sym_model *model) {
    bool stopped_short = false;
    for (size_t i = 0; i < model->outputs && model->trees; i++)
        stopped_short |= model->trees[i].unconverged;
    phrase undetermined = undetermined_names(out->work, model);
    char warning[JOB_MESSAGE_SIZE + sizeof undetermined];
    if (undetermined.text[0])
        snprintf(warning, sizeof warning,
                 "the template's constants did not converge to one answer, since the rows do not "
                 "determine %s; fix or remove a constant, or add rows that tell them apart",
                 undetermined.text);
    else
        snprintf(warning, sizeof warning,
                 "the template's constants did not converge: the loss was still falling when the "
                 "fit stopped, so do not rely on them or on their standard errors; the best values "
                 "may be infinite, or at the edge of where the template is defined");
    bool converged = !stopped_short && !undetermined.text[0];
    json_boolean(out, "converged", converged);
    json_text(out, "warning", converged ? "" : warning);
}
