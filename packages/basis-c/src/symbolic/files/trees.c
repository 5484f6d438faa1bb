/* SYM1 and SYM3: trees. SYM3 has a shorter header, and the same records with `pow` allowed. Its
 * version 2 also allows the operators of templates, and is written only if a formula has one. */
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/files/formats.h"
#include "symbolic/files/unguarded.h"
#include "symbolic/model/intervals.h"

enum { SYM1_SETTINGS_START = 24 };

_Static_assert(sizeof(tree_node) == 24, "nodes are copied as they lie");

static size_t read_count(reader *in, const char *name, double low, double high) {
    double value = (int32_t)read_u32(in);
    return payload_check_range(in->work, name, value, low, high) ? (size_t)value : 0;
}

static bool check_link(job *work, const char *name, int32_t link, bool used, size_t count) {
    return payload_check_range(work, name, link, used ? 0 : -1, used ? (double)count - 1 : -1);
}

static bool check_node(job *work, const tree_node *node, size_t position, size_t inputs,
                       tree_op last_op) {
    if (!payload_check_range(work, "operator", node->op, 0, last_op))
        return false;
    int arity = TREE_OPERATORS[node->op].arity;
    if (arity > 0 && position == 0)
        return job_reject(work, "the payload has a formula whose first node is not a leaf");
    if (!isfinite(node->value))
        return job_reject(work, "the payload has a non-finite value in a node");
    if (node->op != TREE_CONST && node->op != TREE_LEVEL && node->value != 0)
        return job_reject(work, "the payload has a value in a node that is not a constant");
    return check_link(work, "left child", node->left, arity > 0, position) &&
           check_link(work, "right child", node->right, arity > 1, position) &&
           check_link(work, "feature", node->feature, node->op == TREE_VAR, inputs);
}

static void check_level(job *work, const tree_formula *formula, size_t position) {
    const tree_node *node = &formula->nodes[position];
    if (!payload_check_range(work, "level count", node->value, 1, (double)position - node->right))
        return;
    bool valid = formula->nodes[node->left].op == TREE_VAR;
    for (int level = 0; level < node->value; level++)
        valid &= formula->nodes[node->right + level].op == TREE_CONST;
    if (!valid)
        job_reject(work,
                   "the payload has a level node that reads more than a column and constants");
}

static bool read_formula(reader *in, size_t inputs, tree_op last_op, tree_formula *formula) {
    size_t count = formula->count = read_count(in, "node count", 1, TREE_MAX_NODES);
    read_count(in, "node capacity", (double)count, TREE_MAX_NODES);
    read_doubles_into(in, &formula->train_loss, 1, "losses");
    read_doubles_into(in, &formula->valid_loss, 1, "losses");
    read_doubles_into(in, &formula->objective, 1, "objectives");
    read_doubles_into(in, &formula->complexity, 1, "complexities");
    read_bytes(in, formula->nodes, count * sizeof(tree_node));
    for (size_t n = 0; n < count && job_ok(in->work); n++) {
        if (check_node(in->work, &formula->nodes[n], n, inputs, last_op) &&
            formula->nodes[n].op == TREE_LEVEL)
            check_level(in->work, formula, n);
        formula->fitted[n] = formula->nodes[n].op == TREE_CONST;
        formula->errors[n] = NAN;
    }
    if (job_ok(in->work) && tree_written_nodes(formula->nodes, count) > (double)TREE_MAX_WRITTEN)
        job_reject(in->work,
                   "the payload has a formula of %.3g nodes when written out; the limit is %d",
                   tree_written_nodes(formula->nodes, count), TREE_MAX_WRITTEN);
    return job_ok(in->work);
}

bool trees_read(job *work, basis_sym_model *model, bool guarded) {
    reader in = {work, model->payload, model->payload_size};
    uint32_t version = payload_read_version(&in, guarded ? "SYM1" : "SYM3", 1, guarded ? 1 : 2);
    tree_op last_op = guarded ? TREE_MAX : version == 1 ? TREE_POW : TREE_OP_COUNT - 1;
    model->kind = (basis_kind)read_count(&in, "task", BASIS_REGRESSOR, BASIS_TRANSFORMER);
    model->inputs = read_count(&in, "feature count", 1, INT32_MAX);
    bool classifier = model->kind == BASIS_CLASSIFIER;
    model->class_count =
        read_count(&in, "class count", classifier ? 2 : 0, classifier ? SYM_MAX_CLASSES : 0);
    double heads = (double)sym_head_count(model->class_count);
    model->outputs =
        read_count(&in, "output count", heads,
                   model->kind == BASIS_TRANSFORMER ? (double)TREE_MAX_FORMULAS : heads);
    if (guarded) {
        uint8_t skipped[SYM1_SETTINGS_BYTES];
        read_bytes(&in, skipped, sizeof skipped);
        read_count(&in, "formula count", (double)model->outputs, (double)model->outputs);
    }
    model->frontier_count = read_count(&in, "frontier length", 0, TREE_MAX_FORMULAS);

    size_t count = sym_formula_count(model);
    model->trees = memory_new(work, count, 1, sizeof *model->trees);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        model->trees[i].guarded = guarded;
        read_formula(&in, model->inputs, last_op, &model->trees[i]);
    }
    return payload_check_end(&in);
}

static void write_counts(writer *out, const size_t *counts, size_t length) {
    for (size_t i = 0; i < length; i++)
        write_u32(out, counts[i]);
}

/* Settings that this search does not have are recorded as 0. */
void sym1_write_settings(writer *out, const sym_settings *set, size_t class_count, double penalty) {
    const size_t seed = sym_size(set, SYM_SEED);
    const size_t search[14] = {set->kind,
                               sym_size(set, SYM_POPULATION),
                               sym_size(set, SYM_GENERATIONS),
                               sym_size(set, SYM_MAX_NODES),
                               [5] = sym_size(set, SYM_FRONTIER_SIZE),
                               [8] = sym_size(set, SYM_TOP_K),
                               class_count,
                               sym_size(set, SYM_LOSS),
                               sym_size(set, SYM_OPERATOR_SET),
                               sym_size(set, SYM_EARLY_STOP_ROUNDS),
                               seed};
    const double reals[9] = {set->values[SYM_VALIDATION_FRACTION], penalty,
                             [7] = set->values[SYM_HUBER_DELTA], set->values[SYM_TOL]};
    const size_t selection[11] = {[10] = sym_size(set, SYM_FINAL_SELECTOR)};
    write_u32(out, seed);
    write_counts(out, search, COUNT_OF(search));
    write_doubles(out, reals, COUNT_OF(reals));
    write_counts(out, selection, COUNT_OF(selection));
    write_f64(out, 0);
}

const uint8_t *sym1_settings_of(const basis_sym_model *model) {
    return memcmp(model->payload, "SYM1", 4) == 0 ? model->payload + SYM1_SETTINGS_START : NULL;
}

static void write_formula_record(writer *out, const tree_formula *formula) {
    const double measures[] = {formula->train_loss, formula->valid_loss, formula->objective,
                               formula->complexity};
    write_u32(out, formula->count);
    write_u32(out, formula->count);
    write_doubles(out, measures, COUNT_OF(measures));
    write_bytes(out, formula->nodes, formula->count * sizeof(tree_node));
}

basis_sym_model *model_from_trees(job *work, const basis_sym_model *draft,
                                  const uint8_t *sym1_settings) {
    size_t count = sym_formula_count(draft), version = 1;
    for (size_t i = 0; i < count; i++)
        if (tree_has_template_operator(&draft->trees[i]))
            version = 2;
    const size_t shape[] = {version, draft->kind, draft->inputs, draft->class_count,
                            draft->outputs};
    writer out = {.work = work};
    write_bytes(&out, sym1_settings ? "SYM1" : "SYM3", 4);
    write_counts(&out, shape, COUNT_OF(shape));
    if (sym1_settings) {
        write_bytes(&out, sym1_settings, SYM1_SETTINGS_BYTES);
        write_u32(&out, draft->outputs);
    }
    write_u32(&out, draft->frontier_count);
    for (size_t i = 0; i < count; i++) {
        tree_formula stored = draft->trees[i];
        if (sym1_settings)
            spell_for_sym1(&draft->trees[i], &stored);
        write_formula_record(&out, &stored);
    }
    basis_sym_model *model = model_from_written(&out, draft->selected, draft->classes);
    if (!model)
        return NULL;
    /* With what only the manifest holds. */
    memcpy(model->trees, draft->trees, count * sizeof *model->trees);
    for (size_t i = 0; i < count; i++)
        model->trees[i].uncertainty = uncertainty_copy(work, draft->trees[i].uncertainty);
    model->has_errors = draft->has_errors;
    model->constant_names = draft->constant_names;
    return sym_model_if_ok(work, model);
}
