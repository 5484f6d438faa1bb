#include "symbolic/model/tree.h"

#include <string.h>

#include "base/sizes.h"

/* A power costs what exp(b·log a) does, which is how SYM1 must write it. */
const tree_operator TREE_OPERATORS[TREE_OP_COUNT] = {
    {"const", 0, 1}, {"var", 0, 1},  {"add", 2, 1},   {"sub", 2, 1},   {"mul", 2, 2}, {"div", 2, 2},
    {"neg", 1, 2},   {"abs", 1, 2},  {"sqrt", 1, 3},  {"log", 1, 3},   {"exp", 1, 3}, {"sin", 1, 3},
    {"cos", 1, 3},   {"tanh", 1, 3}, {"min", 2, 2},   {"max", 2, 2},   {"pow", 2, 8}, {"tan", 1, 3},
    {"atan", 1, 3},  {"erf", 1, 3},  {"log10", 1, 3}, {"level", 2, 1},
};

static inline double plain_value(tree_op op, double a, double b) {
    switch (op) {
    case TREE_ADD:
        return a + b;
    case TREE_SUB:
        return a - b;
    case TREE_MUL:
        return a * b;
    case TREE_DIV:
        return a / b;
    case TREE_NEG:
        return -a;
    case TREE_ABS:
        return fabs(a);
    case TREE_SQRT:
        return sqrt(a);
    case TREE_LOG:
        return log(a);
    case TREE_EXP:
        return exp(a);
    case TREE_SIN:
        return sin(a);
    case TREE_COS:
        return cos(a);
    case TREE_TANH:
        return tanh(a);
    case TREE_TAN:
        return tan(a);
    case TREE_ATAN:
        return atan(a);
    case TREE_ERF:
        return erf(a);
    case TREE_LOG10:
        return log10(a);
    /* What is undefined must stay so, where a comparison or libm's pow would hide it. */
    case TREE_MIN:
        return a < b || isnan(a) ? a : b;
    case TREE_MAX:
        return a > b || isnan(a) ? a : b;
    case TREE_POW:
        return isnan(a) || isnan(b) ? NAN : pow(a, b);
    default:
        return a;
    }
}

static inline double guarded_value(tree_op op, double a, double b) {
    if (op == TREE_DIV)
        b = guarded_divisor(b, TREE_GUARD);
    else if (op == TREE_SQRT || op == TREE_LOG)
        a = fabs(a) + (op == TREE_LOG ? TREE_GUARD : 0);
    else if (op == TREE_EXP && fabs(a) > TREE_EXP_LIMIT)
        a = copysign(TREE_EXP_LIMIT, a);
    return tree_saturate(plain_value(op, a, b));
}

void tree_constant_values(const tree_formula *formula, double *values) {
    for (size_t n = 0; n < formula->count; n++) {
        const tree_node *node = &formula->nodes[n];
        values[n] = node->op == TREE_CONST ? node->value
                    : node->op == TREE_VAR ? NAN
                                           : plain_value((tree_op)node->op, values[node->left],
                                                         node->right < 0 ? 0 : values[node->right]);
    }
}

bool tree_has_operator(const tree_formula *formula, tree_op op) {
    for (size_t n = 0; n < formula->count; n++)
        if (formula->nodes[n].op == (int32_t)op)
            return true;
    return false;
}

bool tree_has_template_operator(const tree_formula *formula) {
    for (size_t n = 0; n < formula->count; n++)
        if (formula->nodes[n].op >= (int32_t)TREE_SEARCHED_OPS)
            return true;
    return false;
}

double tree_complexity(const tree_node *nodes, size_t count) {
    bool read[TREE_MAX_NODES] = {0}; /* other than as such an argument */
    int total = 0;
    for (size_t i = count; i-- > 0;) {
        const tree_node *node = &nodes[i];
        if (node->op != TREE_ABS || read[i] || i + 1 == count)
            total += TREE_OPERATORS[node->op].cost;
        if (node->left >= 0 && !needs_positive(node->op))
            read[node->left] = true;
        if (node->right >= 0)
            read[node->right] = true;
    }
    return total;
}

double tree_written_nodes(const tree_node *nodes, size_t count) {
    double written[TREE_MAX_NODES], last = 0;
    for (size_t i = 0; i < count; i++)
        last = written[i] = 1 + (nodes[i].left < 0 ? 0 : written[nodes[i].left]) +
                            (nodes[i].right < 0 ? 0 : written[nodes[i].right]);
    return last;
}

/* The operand that a node only passes on, beside that constant; or −1. A named constant must not
 * become the result, which is the last node. */
static int passed_operand(const tree_formula *formula, const tree_node *node, int constant) {
    double value = formula->nodes[constant].value;
    bool adds = value == 0 && (node->op == TREE_ADD || node->op == TREE_SUB);
    bool scales = value == 1 && (node->op == TREE_MUL || node->op == TREE_DIV);
    bool commutes = node->op == TREE_ADD || node->op == TREE_MUL;
    int other = node->right == constant              ? node->left
                : commutes && node->left == constant ? node->right
                                                     : -1;
    return (adds || scales) && other >= 0 && formula->nodes[other].op != TREE_CONST ? other : -1;
}

void tree_leave_out(tree_formula *formula, int constant) {
    const tree_formula old = *formula;
    int places[TREE_MAX_NODES];
    bool needed = false;
    for (const tree_node *node = old.nodes; node < old.nodes + old.count; node++)
        needed |= (node->left == constant || node->right == constant) &&
                  passed_operand(&old, node, constant) < 0;
    if (needed)
        return;
    formula->count = 0;
    for (int n = 0; n < (int)old.count; n++) {
        int passed = passed_operand(&old, &old.nodes[n], constant);
        places[n] = passed >= 0 ? places[passed] : (int)formula->count;
        if (passed >= 0 || n == constant)
            continue;
        formula->fitted[formula->count] = old.fitted[n];
        formula->nodes[formula->count++] = tree_node_moved(old.nodes[n], places);
    }
    formula->complexity = tree_complexity(formula->nodes, formula->count);
}

static inline void apply_rows(tree_op op, bool guarded, const double *a, const double *b,
                              size_t rows, double *out) {
    if (guarded)
        for (size_t i = 0; i < rows; i++)
            out[i] = guarded_value(op, a[i], b[i]);
    else
        for (size_t i = 0; i < rows; i++)
            out[i] = plain_value(op, a[i], b[i]);
}

/* The cheap operators get loops of their own; the rest spend their time in libm. */
static void apply_to_tile(tree_op op, bool guarded, const double *a, const double *b, size_t rows,
                          double *out) {
    if (op == TREE_ADD)
        apply_rows(TREE_ADD, guarded, a, b, rows, out);
    else if (op == TREE_SUB)
        apply_rows(TREE_SUB, guarded, a, b, rows, out);
    else if (op == TREE_MUL)
        apply_rows(TREE_MUL, guarded, a, b, rows, out);
    else if (op == TREE_DIV)
        apply_rows(TREE_DIV, guarded, a, b, rows, out);
    else
        apply_rows(op, guarded, a, b, rows, out);
}

static void evaluate_node(const tree_node *node, bool guarded, const double *columns, size_t step,
                          size_t rows, const double *earlier, double *out) {
    if (node->op == TREE_CONST) {
        double value = guarded ? tree_saturate(node->value) : node->value;
        for (size_t i = 0; i < rows; i++)
            out[i] = value;
    } else if (node->op == TREE_VAR) {
        const double *column = columns + (size_t)node->feature * step;
        apply_rows(TREE_VAR, guarded, column, column, rows, out);
    } else if (node->op == TREE_LEVEL) {
        for (size_t i = 0; i < rows; i++) {
            int constant = level_constant(node, earlier[(size_t)node->left * TREE_TILE + i]);
            out[i] = constant < 0 ? NAN : earlier[(size_t)constant * TREE_TILE + i];
        }
    } else {
        const double *a = earlier + (size_t)node->left * TREE_TILE;
        const double *b = node->right < 0 ? a : earlier + (size_t)node->right * TREE_TILE;
        apply_to_tile((tree_op)node->op, guarded, a, b, rows, out);
    }
}

void tree_evaluate(const tree_formula *formula, const double *columns, size_t step, size_t rows,
                   double *workspace, double *values) {
    for (size_t first = 0; first < rows; first += TREE_TILE) {
        size_t tile = min_size(TREE_TILE, rows - first);
        for (size_t n = 0; n < formula->count; n++)
            evaluate_node(&formula->nodes[n], formula->guarded, columns + first, step, tile,
                          workspace, workspace + n * TREE_TILE);
        memcpy(values + first, workspace + (formula->count - 1) * TREE_TILE, tile * sizeof *values);
    }
}
