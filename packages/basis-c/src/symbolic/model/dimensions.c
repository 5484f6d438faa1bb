#include "symbolic/model/dimensions.h"

#include "base/memory.h"

/* A form has a coefficient for each node's unknown unit, and then the powers of a known one. */
typedef struct analysis {
    const table_units *units;
    size_t nodes, width, count;
    double *forms, *equations; /* each equation is a form that must be the unit 1 */
} analysis;

static void add_form(const analysis *a, double *to, double factor, const double *form) {
    for (size_t k = 0; k < a->width; k++)
        to[k] += factor * form[k];
}

static double *form_of(const analysis *a, int node) {
    return a->forms + (size_t)node * a->width;
}

/* A node of −1 stands for the unit 1. */
static double *equate(analysis *a, int node, int other) {
    double *equation = a->equations + a->count++ * a->width;
    add_form(a, equation, 1, form_of(a, node));
    if (other >= 0)
        add_form(a, equation, -1, form_of(a, other));
    return equation;
}

static void add_known(const analysis *a, double *form, double factor, size_t column) {
    for (size_t k = 0; k < a->units->symbol_count; k++)
        form[a->nodes + k] += factor * a->units->of[column].powers[k];
}

static void add_node(analysis *a, const tree_node *node, int n, const double *values) {
    double *own = form_of(a, n);
    switch (node->op) {
    case TREE_CONST:
        own[n] = 1;
        break;
    case TREE_VAR:
        add_known(a, own, 1, (size_t)node->feature);
        break;
    case TREE_LEVEL:
        add_form(a, own, 1, form_of(a, node->right));
        for (int level = 1; level < node->value; level++)
            equate(a, node->right + level, node->right);
        break;
    case TREE_MUL:
    case TREE_DIV:
        add_form(a, own, 1, form_of(a, node->left));
        add_form(a, own, node->op == TREE_MUL ? 1 : -1, form_of(a, node->right));
        break;
    case TREE_ADD:
    case TREE_SUB:
    case TREE_MIN:
    case TREE_MAX:
        equate(a, node->left, node->right);
        /* fall through */
    case TREE_NEG:
    case TREE_ABS:
    case TREE_SQRT:
        add_form(a, own, node->op == TREE_SQRT ? 0.5 : 1, form_of(a, node->left));
        break;
    case TREE_POW:
        equate(a, node->right, -1);
        if (isfinite(values[node->right])) {
            add_form(a, own, values[node->right], form_of(a, node->left));
            break;
        }
        /* fall through */
    default:
        equate(a, node->left, -1);
    }
}

/* Gauss-Jordan, for one unknown. The equations before `solved` each give one. */
static bool eliminate(analysis *a, size_t unknown, size_t solved) {
    double *own = a->equations + solved * a->width, *best = own;
    for (double *row = own; row < a->equations + a->count * a->width; row += a->width)
        best = fabs(row[unknown]) > fabs(best[unknown]) ? row : best;
    double pivot = best[unknown];
    if (solved == a->count || fabs(pivot) < LEAST_UNIT_POWER)
        return false;
    for (size_t k = 0; k < a->width; k++) {
        double chosen = best[k];
        best[k] = own[k], own[k] = chosen / pivot;
    }
    for (double *row = a->equations; row < a->equations + a->count * a->width; row += a->width)
        if (row != own && row[unknown] != 0)
            add_form(a, row, -row[unknown], own);
    return true;
}

static unit known_part(const analysis *a, size_t equation) {
    unit rest = {0};
    for (size_t k = 0; k < a->units->symbol_count; k++)
        rest.powers[k] = -a->equations[equation * a->width + a->nodes + k];
    return rest;
}

unit *constant_units(job *work, const table_units *units, const tree_formula *formula) {
    size_t nodes = formula->count, most = 2, solved = 0, unknowns[TREE_MAX_NODES];
    for (const tree_node *node = formula->nodes; node < formula->nodes + nodes; node++)
        most += node->op == TREE_LEVEL ? (size_t)node->value : 1 + (node->op == TREE_POW);
    analysis a = {units, nodes, .width = nodes + units->symbol_count};
    a.forms = scratch_doubles(work, nodes, a.width);
    a.equations = scratch_doubles(work, most, a.width);
    unit *found = scratch_new(work, nodes, 1, sizeof *found);
    if (!found)
        return NULL;
    double values[TREE_MAX_NODES];
    tree_constant_values(formula, values);
    for (size_t n = 0; n < nodes; n++)
        add_node(&a, &formula->nodes[n], (int)n, values);
    add_known(&a, equate(&a, (int)nodes - 1, -1), -1, units->columns);
    for (int fitted = 1; fitted >= 0; fitted--)
        for (size_t n = 0; n < nodes; n++)
            if (formula->nodes[n].op == TREE_CONST && formula->fitted[n] == fitted &&
                eliminate(&a, n, solved))
                unknowns[solved++] = n;
    for (size_t equation = 0; equation < a.count; equation++) {
        unit rest = known_part(&a, equation);
        if (equation < solved)
            found[unknowns[equation]] = rest;
        else if (!unit_is_one(units, &rest))
            return NULL;
    }
    return found;
}

static bool measure(job *work, const table_units *units, tree_formula *formula, bool lists) {
    scratch_mark mark = scratch_top(work);
    const unit *found = constant_units(work, units, formula);
    formula->dimensional = false;
    for (size_t n = 0; found && n < formula->count; n++) {
        formula->dimensional |= unit_has_dimension(units, &found[n]);
        formula->fitted[n] |= lists && !unit_is_one(units, &found[n]);
    }
    scratch_release(work, mark);
    return found != NULL;
}

bool check_units(job *work, const table_units *units, tree_formula *formula) {
    return measure(work, units, formula, false);
}

bool give_units(job *work, const table_units *units, size_t max_nodes, tree_formula *formula) {
    if (measure(work, units, formula, true))
        return true;
    int count = (int)formula->count;
    if (formula->count + 2 > max_nodes)
        return false;
    formula->nodes[count] = (tree_node){TREE_CONST, -1, -1, -1, 1};
    formula->nodes[count + 1] = (tree_node){TREE_MUL, count, count - 1, -1, 0};
    formula->fitted[count] = true, formula->fitted[count + 1] = false;
    formula->count += 2;
    formula->complexity = tree_complexity(formula->nodes, formula->count);
    return measure(work, units, formula, true) &&
           tree_written_nodes(formula->nodes, formula->count) <= (double)TREE_MAX_WRITTEN;
}
