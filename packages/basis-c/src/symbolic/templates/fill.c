#include "symbolic/templates/template.h"

enum { NOT_YET = -1 };

typedef struct filler {
    const formula_template *given;
    template_filling *filling;
    size_t function;
    int column;
    filled_template *filled;
    int places[TREE_MAX_NODES]; /* of the template's nodes */
    int constant_places[MAX_NAMED_CONSTANTS];
    bool too_large;
} filler;

static int append(filler *f, tree_node node, double *source) {
    tree_formula *formula = &f->filled->formula;
    f->too_large |= formula->count == TREE_MAX_NODES;
    if (f->too_large)
        return 0;
    formula->nodes[formula->count] = node;
    formula->fitted[formula->count] = source != NULL;
    f->filled->sources[formula->count] = source;
    return (int)formula->count++;
}

static int place_node(filler *f, int at);

static int place_function(filler *f, size_t which) {
    if (which == f->function && f->column >= 0)
        return append(f, (tree_node){TREE_VAR, -1, -1, f->column, 0}, NULL);
    tree_formula *body = &f->filling->functions[which];
    int places[TREE_MAX_NODES], last = 0;
    for (size_t n = 0; n < body->count; n++) {
        tree_node node = tree_node_moved(body->nodes[n], places);
        last = places[n] = node.op == TREE_VAR
                               ? place_node(f, f->given->unknowns[which].arguments[node.feature])
                               : append(f, node, body->fitted[n] ? &body->nodes[n].value : NULL);
    }
    return last;
}

static int place_constant(filler *f, size_t which) {
    level_list levels = f->given->constants.levels[which];
    int first = (int)constant_first_node(&f->given->constants, which);
    if (levels.count && f->constant_places[which] == NOT_YET) {
        int column = append(f, (tree_node){TREE_VAR, -1, -1, (int)levels.column, 0}, NULL);
        f->constant_places[which] =
            append(f, (tree_node){TREE_LEVEL, column, first, -1, (double)levels.count}, NULL);
    }
    return levels.count ? f->constant_places[which] : first;
}

/* Only what the result reads is placed, so an argument that a function ignores costs nothing. */
static int place_node(filler *f, int at) {
    tree_node node = f->given->nodes[at];
    if (node.op == TEMPLATE_CONSTANT)
        return place_constant(f, (size_t)node.feature);
    if (f->places[at] != NOT_YET)
        return f->places[at];
    if (node.op == TEMPLATE_UNKNOWN)
        return f->places[at] = f->filled->result_of[node.feature] =
                   place_function(f, (size_t)node.feature);
    node.left = node.left < 0 ? -1 : place_node(f, node.left);
    node.right = node.right < 0 ? -1 : place_node(f, node.right);
    return f->places[at] = append(f, node, NULL);
}

static bool fill_from(filler f, int root) {
    tree_formula *formula = &f.filled->formula;
    formula->count = 0;
    formula->dimensional = false;
    formula->guarded = formula->unconverged = false;
    for (size_t n = 0; n < f.given->count; n++)
        f.places[n] = NOT_YET;
    for (size_t i = 0; i < f.given->constants.count; i++)
        f.constant_places[i] = NOT_YET;
    size_t named = constant_first_node(&f.given->constants, f.given->constants.count);
    for (size_t i = 0; i < named; i++)
        append(&f, (tree_node){TREE_CONST, -1, -1, -1, f.filling->constants[i]},
               &f.filling->constants[i]);
    int result = place_node(&f, root);
    if (f.too_large)
        return false;
    /* A result that is itself a named constant must still come last. */
    if ((size_t)result + 1 < formula->count)
        append(&f, formula->nodes[result], NULL);
    formula->complexity = tree_complexity(formula->nodes, formula->count);
    return tree_written_nodes(formula->nodes, formula->count) <= (double)TREE_MAX_WRITTEN;
}

bool template_fill(const formula_template *given, template_filling *filling, size_t function,
                   int column, filled_template *filled) {
    return fill_from((filler){given, filling, function, column, .filled = filled},
                     (int)given->count - 1);
}

bool template_argument(const formula_template *given, template_filling *filling, int node,
                       filled_template *filled) {
    return fill_from((filler){given, filling, 0, -1, .filled = filled}, node);
}

void filling_start(template_filling *filling) {
    for (size_t i = 0; i < TREE_MAX_NODES; i++)
        filling->constants[i] = 1;
    for (tree_formula *body = filling->functions; body < filling->functions + MAX_UNKNOWNS;
         body++) {
        body->count = 1;
        body->nodes[0] = (tree_node){TREE_CONST, -1, -1, -1, 1};
        body->fitted[0] = true;
    }
}

void filling_update(const filled_template *filled) {
    for (size_t n = 0; n < filled->formula.count; n++)
        if (filled->sources[n])
            *filled->sources[n] = filled->formula.nodes[n].value;
}
