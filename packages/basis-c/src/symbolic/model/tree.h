/* The expression graph that SYM1 and SYM3 store, and its exact evaluation. */
#ifndef BASIS_SYMBOLIC_MODEL_TREE_H
#define BASIS_SYMBOLIC_MODEL_TREE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Payloads store these numbers. */
typedef enum tree_op {
    TREE_CONST,
    TREE_VAR,
    TREE_ADD,
    TREE_SUB,
    TREE_MUL,
    TREE_DIV,
    TREE_NEG,
    TREE_ABS,
    TREE_SQRT,
    TREE_LOG,
    TREE_EXP,
    TREE_SIN,
    TREE_COS,
    TREE_TANH,
    TREE_MIN,
    TREE_MAX,
    TREE_POW, /* not in SYM1 */
    /* Only a template has the rest, and only version 2 of SYM3 stores them. */
    TREE_TAN,
    TREE_ATAN,
    TREE_ERF,
    TREE_LOG10,
    /* A constant per level of a column. `left` is that column, which holds positions from 0, and
     * the constants are `value` nodes in a row from `right`. */
    TREE_LEVEL,
    TREE_OP_COUNT
} tree_op;

/* The operators below this are those that a search may be given. */
enum { TREE_SEARCHED_OPS = TREE_POW + 1 };

enum {
    TREE_MAX_NODES = 255,
    TREE_MAX_FORMULAS = 128,  /* outputs, and again frontier entries */
    TREE_MAX_WRITTEN = 10000, /* nodes, counting a shared one at every use */
    TREE_TILE = 128           /* rows evaluated at a time */
};

/* The guards of SYM1. */
#define TREE_LIMIT 1e12     /* of every node's size */
#define TREE_GUARD 1e-12    /* the least divisor, and what log adds */
#define TREE_EXP_LIMIT 40.0 /* of exp's argument */

/* The slope of erf at 0, which is 2/√π, and the natural logarithm of 10. */
#define ERF_SLOPE 1.1283791670955126
#define LOG_OF_TEN 2.302585092994046

/* The kind, in JSON, of a formula without them. */
#define PLAIN_TREE_KIND "sym.tree.formula@2"

typedef struct tree_operator {
    const char *name;
    int arity, cost;
} tree_operator;

extern const tree_operator TREE_OPERATORS[TREE_OP_COUNT];

/* Whether the first operand has a domain that ends at zero. */
static inline bool needs_positive(int op) {
    return op == TREE_SQRT || op == TREE_LOG || op == TREE_POW || op == TREE_LOG10;
}

/* A bit per tree_op. */
typedef unsigned operator_set;

static inline bool has_operator(operator_set set, tree_op op) {
    return set >> op & 1;
}

/* As it lies in a payload. Children are earlier nodes, and the last node is the result.
 * An unused left, right or feature is −1, and an unused value 0. */
typedef struct tree_node {
    int32_t op, left, right, feature;
    double value;
} tree_node;

/* The node in another tree, which has each earlier node at its entry of `places`. */
static inline tree_node tree_node_moved(tree_node node, const int *places) {
    node.left = node.left < 0 ? -1 : places[node.left];
    node.right = node.right < 0 ? -1 : places[node.right];
    return node;
}

/* The node that a TREE_LEVEL takes where its column has this value; −1 if that is no level. */
static inline int level_constant(const tree_node *node, double level) {
    return level >= 0 && level < node->value ? node->right + (int)level : -1;
}

typedef struct tree_formula {
    size_t count;
    bool guarded; /* evaluated by the rules of SYM1; otherwise in plain float64 */
    double train_loss, valid_loss, objective, complexity;
    tree_node nodes[TREE_MAX_NODES];
    /* Per node: whether it is a fitted constant, and then its standard error, or NAN if unknown. */
    bool fitted[TREE_MAX_NODES];
    double errors[TREE_MAX_NODES];
    struct uncertainty *uncertainty; /* for intervals; NULL unless a model owns one for it */
    bool dimensional; /* a constant has a dimension, if there are units; never stored */
    bool unconverged; /* the fit of a template's constants stopped short of a minimum */
} tree_formula;

/* b, unless it is nearer to zero than `least`. */
static inline double guarded_divisor(double b, double least) {
    return fabs(b) >= least ? b : b < 0 ? -least : least;
}

/* What follows every node of a guarded formula, leaves included. */
static inline double tree_saturate(double value) {
    return fabs(value) <= TREE_LIMIT ? value : isfinite(value) ? copysign(TREE_LIMIT, value) : 0;
}

/* Each node's value; NAN where it reads a column. */
void tree_constant_values(const tree_formula *formula, double *values);
bool tree_has_operator(const tree_formula *formula, tree_op op);
bool tree_has_template_operator(const tree_formula *formula);
/* The sum of the nodes' costs, a shared node counted once. An abs that keeps the argument of a
 * root, logarithm or power in its domain is free, as SYM1 has it built in. */
double tree_complexity(const tree_node *nodes, size_t count);
/* The nodes of the formula's text, where a shared one is repeated. */
double tree_written_nodes(const tree_node *nodes, size_t count);

/* Removes a constant that is only added as 0, or only a factor of 1; otherwise does nothing. */
void tree_leave_out(tree_formula *formula, int constant);

/* Any number of rows; input j of row i is columns[j·step + i].
 * The workspace holds TREE_TILE doubles per node, and keeps those of the last tile. */
void tree_evaluate(const tree_formula *formula, const double *columns, size_t step, size_t rows,
                   double *workspace, double *values);

#endif
