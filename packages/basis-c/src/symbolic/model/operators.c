#include "symbolic/model/operators.h"

#include "symbolic/model/family.h"
#include "symbolic/model/tree.h"

#define BELOW(op) ((1u << (op)) - 1)

unsigned operators_of_preset(sym_strategy strategy, size_t preset) {
    static const unsigned PRESETS[][3] = {
        [STRATEGY_TREE] = {BELOW(TREE_NEG), (BELOW(TREE_MIN) ^ 1u << TREE_ABS) | 1u << TREE_POW,
                           BELOW(TREE_SEARCHED_OPS)},
        [STRATEGY_FAMILY] = {BELOW(FAMILY_SIN), BELOW(FAMILY_LOGABS), BELOW(FAMILY_OP_COUNT)}};
    return PRESETS[strategy][preset];
}

static unsigned read_operator(job *work, bool tree, const entry *list, const entry *item) {
    static const char *const SIGNS[TREE_OP_COUNT] = {
        [TREE_ADD] = "+", [TREE_SUB] = "-", [TREE_MUL] = "*", [TREE_DIV] = "/", [TREE_POW] = "^"};
    unsigned first = tree ? TREE_ADD : 0,
             end = tree ? (unsigned)TREE_SEARCHED_OPS : (unsigned)FAMILY_OP_COUNT;
    phrase names = {""};
    for (unsigned op = first; op < end; op++) {
        const char *name = tree ? TREE_OPERATORS[op].name : FAMILY_OP_NAMES[op];
        if (entry_is_text(item, name) || (tree && SIGNS[op] && entry_is_text(item, SIGNS[op])) ||
            (item->type == BASIS_INTEGER && item->number == op))
            return 1u << op;
        phrase_append(&names, "'%s'", name);
    }
    return job_reject(work, "each item of %s must be one of %s, or its id from %u to %u; got %s",
                      list->key, names.text, first, end - 1,
                      phrase_of_value(entry_as_param(item)).text);
}

unsigned operators_of_list(job *work, sym_strategy strategy, const entry *list) {
    bool tree = strategy == STRATEGY_TREE;
    unsigned bits = tree ? BELOW(TREE_ADD) : 0;
    FOR_EACH_ENTRY(item, list) {
        bits |= read_operator(work, tree, list, item);
    }
    return bits;
}
