#include "symbolic/model/formula_json.h"

#include <stdlib.h>

#include "base/json.h"

/* The text of whichever formula is not NULL. */
static void add_text(writer *out, const tree_formula *tree, const family_formula *family,
                     column_names columns) {
    writer plain = {.work = out->work};
    if (tree)
        write_tree_text(&plain, tree, columns);
    else
        write_family_text(&plain, family, columns);
    char *text = writer_finish(&plain);
    if (text)
        json_text(out, "text", text);
    free(text);
}

static void add_levels(writer *out, const constant_names *known, const tree_node *node) {
    size_t constant = constant_of_node(known, (size_t)node->right);
    if (constant == known->count)
        return;
    json_text(out, "name", known->names[constant]);
    json_levels(out, known, constant);
}

static void add_tree(writer *out, const constant_names *known, const tree_formula *formula) {
    if (!formula->guarded)
        json_text(out, "kind", PLAIN_TREE_KIND);
    json_raw(out, "nodes", "[");
    for (const tree_node *node = formula->nodes; node < formula->nodes + formula->count; node++) {
        json_raw(out, NULL, "{");
        write_text(out, "\"op\":\"%s\",\"opId\":%d,\"left\":%d,\"right\":%d,\"feature\":%d",
                   TREE_OPERATORS[node->op].name, node->op, node->left, node->right, node->feature);
        json_real(out, "value", node->value);
        if (node->op == TREE_LEVEL)
            add_levels(out, known, node);
        write_text(out, "}");
    }
    write_text(out, "]");
    json_number(out, "complexity", formula->complexity);
    json_real(out, "objective", formula->objective);
    json_real(out, "trainLoss", formula->train_loss);
    json_real(out, "validLoss", formula->valid_loss);
}

static void add_family_summary(writer *out, const basis_sym_model *model, size_t head,
                               const family_formula *formula, column_names columns) {
    add_text(out, NULL, formula, columns);
    json_real(out, "bias", formula->bias);
    json_real(out, "loss", formula->train_loss);
    json_real(out, "validLoss", formula->valid_loss);
    json_real(out, "objective", formula->objective);
    json_number(out, "complexity", formula->complexity);
    if (model->class_count)
        json_number(out, "classLabel", model->classes[sym_head_class(model->class_count, head)]);
}

static void add_family(writer *out, const basis_sym_model *model, size_t head,
                       column_names columns) {
    const family_formula *formula = model->heads[head].formulas;
    json_text(out, "kind",
              model->hierarchical ? "sym.family.formula@3" : "sym.pg-family.formula@1");
    add_family_summary(out, model, head, formula, columns);
    if (model->class_count)
        json_text(out, "role", model->class_count == 2 ? "binary-margin" : "one-vs-rest-margin");
    if (model->hierarchical) {
        json_count(out, "nFeatures", model->inputs);
        json_text(out, "sourceEncoding", "inputs-then-earlier-terms");
    }
    json_raw(out, "terms", "[");
    for (const family_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        json_raw(out, NULL, "{");
        json_text(out, "op", FAMILY_OP_NAMES[term->op]);
        json_count(out, "featureA", term->a);
        json_count(out, "featureB", term->b);
        json_real(out, "p0", term->p0);
        json_real(out, "p1", term->p1);
        json_real(out, "coefficient", term->coefficient);
        write_text(out, "}");
    }
    write_text(out, "]");
}

bool check_formula_index(job *work, const basis_sym_model *model, size_t index) {
    if (index >= sym_formula_count(model))
        job_reject(work, "index must be an integer from 0 to %zu; got %zu",
                   sym_formula_count(model) - 1, index);
    return job_ok(work);
}

void write_formula(writer *out, const basis_sym_model *model, size_t index, basis_sym_format format,
                   column_names columns) {
    if (!check_formula_index(out->work, model, index))
        return;
    double names = 0;
    if (sym_is_family(model))
        count_family_names(out->work, model->heads[index].formulas, columns, &names);
    else if (format == BASIS_SYM_FORMAT_TEXT)
        count_tree_names(out->work, &model->trees[index], columns, &names);
    if (!job_ok(out->work))
        return;
    if (format == BASIS_SYM_FORMAT_TEXT) {
        if (sym_is_family(model))
            write_family_text(out, model->heads[index].formulas, columns);
        else
            write_tree_text(out, &model->trees[index], columns);
        return;
    }
    write_text(out, "{");
    if (sym_is_family(model))
        add_family(out, model, index, columns);
    else
        add_tree(out, &model->constant_names, &model->trees[index]);
    write_text(out, "}");
}

/* A frontier holds a family's terms as legacy files do: a list per field. */
static void add_term_lists(writer *out, const family_formula *formula) {
    static const char *const KEYS[] = {"fa", "fb", "op", "p0", "p1", "coef"};
    json_count(out, "terms", formula->count);
    for (size_t field = 0; field < 6; field++) {
        json_raw(out, KEYS[field], "[");
        for (const family_term *term = formula->terms; term < formula->terms + formula->count;
             term++) {
            const double fields[] = {term->a,  term->b,  term->op,
                                     term->p0, term->p1, term->coefficient};
            (field < 3 ? json_number : json_real)(out, NULL, fields[field]);
        }
        write_text(out, "]");
    }
}

void count_frontier_names(job *work, const basis_sym_model *model, column_names columns) {
    double names = 0;
    for (size_t i = 0; i < model->frontier_count; i++)
        count_tree_names(work, &model->trees[model->outputs + i], columns, &names);
    for (size_t head = 0; head < model->outputs; head++)
        for (size_t i = 1; i <= model->heads[head].archived; i++)
            count_family_names(work, &model->heads[head].formulas[i], columns, &names);
}

void write_frontier(writer *out, const basis_sym_model *model, column_names columns) {
    count_frontier_names(out->work, model, columns);
    write_text(out, "[");
    for (size_t i = 0; i < model->frontier_count && job_ok(out->work); i++) {
        const tree_formula *formula = &model->trees[model->outputs + i];
        json_raw(out, NULL, "{");
        json_count(out, "index", i);
        add_text(out, formula, NULL, columns);
        add_tree(out, &model->constant_names, formula);
        write_text(out, "}");
    }
    for (size_t head = 0; head < model->outputs; head++)
        for (size_t i = 1; i <= model->heads[head].archived && job_ok(out->work); i++) {
            const family_formula *formula = &model->heads[head].formulas[i];
            json_raw(out, NULL, "{");
            add_family_summary(out, model, head, formula, columns);
            if (model->class_count)
                json_count(out, "classIndex", sym_head_class(model->class_count, head));
            json_number(out, "generation", formula->generation);
            add_term_lists(out, formula);
            write_text(out, "}");
        }
    write_text(out, "]");
}
