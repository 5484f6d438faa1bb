#include "symbolic/model/tree.h"

#include <string.h>

#include "base/sizes.h"

const tree_operator TREE_OPERATORS[TREE_OP_COUNT] = {
    {"const", 0, 1}, {"var", 0, 1},  {"add", 2, 1},  {"sub", 2, 1}, {"mul", 2, 2}, {"div", 2, 2},
    {"neg", 1, 2},   {"abs", 1, 2},  {"sqrt", 1, 3}, {"log", 1, 3}, {"exp", 1, 3}, {"sin", 1, 3},
    {"cos", 1, 3},   {"tanh", 1, 3}, {"min", 2, 2},  {"max", 2, 2},
};

static inline double unsaturated(tree_op op, double a, double b) {
    switch (op) {
    case TREE_ADD:
        return a + b;
    case TREE_SUB:
        return a - b;
    case TREE_MUL:
        return a * b;
    case TREE_DIV:
        return a / guarded_divisor(b, TREE_GUARD);
    case TREE_NEG:
        return -a;
    case TREE_ABS:
        return fabs(a);
    case TREE_SQRT:
        return sqrt(fabs(a));
    case TREE_LOG:
        return log(fabs(a) + TREE_GUARD);
    case TREE_EXP:
        return exp(fabs(a) > TREE_EXP_LIMIT ? copysign(TREE_EXP_LIMIT, a) : a);
    case TREE_SIN:
        return sin(a);
    case TREE_COS:
        return cos(a);
    case TREE_TANH:
        return tanh(a);
    case TREE_MIN:
        return a < b ? a : b;
    case TREE_MAX:
        return a > b ? a : b;
    default:
        return a;
    }
}

double tree_apply(tree_op op, double a, double b) {
    return tree_saturate(unsaturated(op, a, b));
}

double tree_complexity(const tree_node *nodes, size_t count) {
    int total = 0;
    for (size_t i = 0; i < count; i++)
        total += TREE_OPERATORS[nodes[i].op].cost;
    return total;
}

double tree_written_nodes(const tree_node *nodes, size_t count) {
    double written[TREE_MAX_NODES], last = 0;
    for (size_t i = 0; i < count; i++)
        last = written[i] = 1 + (nodes[i].left < 0 ? 0 : written[nodes[i].left]) +
                            (nodes[i].right < 0 ? 0 : written[nodes[i].right]);
    return last;
}

static inline void apply_rows(tree_op op, const double *a, const double *b, size_t rows,
                              double *out) {
    for (size_t i = 0; i < rows; i++)
        out[i] = tree_saturate(unsaturated(op, a[i], b[i]));
}

/* The cheap operators get loops of their own; the rest spend their time in libm. */
static void apply_to_tile(tree_op op, const double *a, const double *b, size_t rows, double *out) {
    if (op == TREE_ADD)
        apply_rows(TREE_ADD, a, b, rows, out);
    else if (op == TREE_SUB)
        apply_rows(TREE_SUB, a, b, rows, out);
    else if (op == TREE_MUL)
        apply_rows(TREE_MUL, a, b, rows, out);
    else if (op == TREE_DIV)
        apply_rows(TREE_DIV, a, b, rows, out);
    else
        apply_rows(op, a, b, rows, out);
}

static void evaluate_node(const tree_node *node, const double *columns, size_t step, size_t rows,
                          const double *earlier, double *out) {
    if (node->op == TREE_CONST) {
        for (size_t i = 0; i < rows; i++)
            out[i] = tree_saturate(node->value);
    } else if (node->op == TREE_VAR) {
        const double *column = columns + (size_t)node->feature * step;
        apply_rows(TREE_VAR, column, column, rows, out);
    } else {
        const double *a = earlier + (size_t)node->left * TREE_TILE;
        const double *b = node->right < 0 ? a : earlier + (size_t)node->right * TREE_TILE;
        apply_to_tile((tree_op)node->op, a, b, rows, out);
    }
}

void tree_evaluate(const tree_node *nodes, size_t count, const double *columns, size_t step,
                   size_t rows, double *workspace, double *values) {
    for (size_t first = 0; first < rows; first += TREE_TILE) {
        size_t tile = min_size(TREE_TILE, rows - first);
        for (size_t n = 0; n < count; n++)
            evaluate_node(&nodes[n], columns + first, step, tile, workspace,
                          workspace + n * TREE_TILE);
        memcpy(values + first, workspace + (count - 1) * TREE_TILE, tile * sizeof *values);
    }
}
