#include "symbolic/files/unguarded.h"

#include "symbolic/files/formats.h"

static const char KEY[] = "unguarded";

/* A power is a log, a mul and an exp, in a row. */
enum { POWER_NODES = 3 };

static int append(tree_formula *formula, tree_node node) {
    formula->nodes[formula->count] = node;
    return (int)formula->count++;
}

bool spell_for_sym1(const tree_formula *plain, tree_formula *stored) {
    int places[TREE_MAX_NODES];
    *stored = (tree_formula){.guarded = true,
                             .train_loss = plain->train_loss,
                             .valid_loss = plain->valid_loss,
                             .objective = plain->objective,
                             .complexity = plain->complexity};
    for (size_t n = 0; n < plain->count; n++) {
        tree_node node = tree_node_moved(plain->nodes[n], places);
        if (stored->count + (node.op == TREE_POW ? POWER_NODES : 1) > TREE_MAX_NODES)
            return false;
        if (node.op == TREE_POW) {
            int logarithm = append(stored, (tree_node){TREE_LOG, node.left, -1, -1, 0});
            int product = append(stored, (tree_node){TREE_MUL, node.right, logarithm, -1, 0});
            node = (tree_node){TREE_EXP, product, -1, -1, 0};
        }
        places[n] = append(stored, node);
    }
    return tree_written_nodes(stored->nodes, stored->count) <= (double)TREE_MAX_WRITTEN;
}

void unguarded_write(writer *out, const basis_sym_model *model) {
    if (!sym1_settings_of(model) || model->trees->guarded)
        return;
    json_raw(out, KEY, "[");
    for (size_t i = 0; i < sym_formula_count(model); i++) {
        json_raw(out, NULL, "[");
        for (size_t n = 0, added = 0; n < model->trees[i].count; n++)
            if (model->trees[i].nodes[n].op == TREE_POW)
                json_count(out, NULL, n + (added += POWER_NODES - 1));
        write_text(out, "]");
    }
    write_text(out, "]");
}

/* Whether a power starts at this node, and no later node reads a part of it. */
static bool spells_power(const tree_formula *stored, int first) {
    const tree_node *own = stored->nodes + first, *end = stored->nodes + stored->count;
    if (end - own < POWER_NODES)
        return false;
    for (const tree_node *later = own + POWER_NODES; later < end; later++)
        for (int part = first; part < first + POWER_NODES - 1; part++)
            if (later->left == part || later->right == part)
                return false;
    return own[0].op == TREE_LOG && own[1].op == TREE_MUL && own[1].left < first &&
           own[1].right == first && own[2].op == TREE_EXP && own[2].left == first + 1;
}

static bool read_powers(const entry *list, tree_formula *formula) {
    const tree_formula stored = *formula;
    const entry *next = list + 1, *end = list + list->span;
    int places[TREE_MAX_NODES];
    formula->count = 0;
    formula->guarded = false;
    for (int n = 0; n < (int)stored.count; n++) {
        tree_node node = stored.nodes[n];
        if (next < end && entry_number(next) == n + POWER_NODES - 1 && spells_power(&stored, n)) {
            node = (tree_node){TREE_POW, node.left, stored.nodes[n + 1].left, -1, 0};
            n += POWER_NODES - 1, next++;
        }
        places[n] = append(formula, tree_node_moved(node, places));
        formula->fitted[places[n]] = stored.fitted[n];
    }
    return list->type == BASIS_LIST && next == end;
}

void unguarded_read(job *work, const entry *metadata, basis_sym_model *model) {
    const entry *lists = entry_member(metadata, KEY);
    if (!lists)
        return;
    bool valid = lists->type == BASIS_LIST && lists->children == sym_formula_count(model);
    tree_formula *formula = model->trees;
    FOR_EACH_ENTRY(list, lists) {
        valid = valid && read_powers(list, formula++);
    }
    if (!valid)
        job_reject(work, "the manifest's %s must list the powers of each formula in the payload",
                   KEY);
}
