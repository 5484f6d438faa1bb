/* A formula that the caller knows in part: its named constants are fitted, and its unknown
 * functions are searched. */
#ifndef BASIS_SYMBOLIC_TEMPLATES_TEMPLATE_H
#define BASIS_SYMBOLIC_TEMPLATES_TEMPLATE_H

#include "symbolic/model/names.h"

enum { MAX_UNKNOWNS = 4, MAX_ARGUMENTS = 32, MAX_TEMPLATE_BYTES = 4096 };

/* Operators beside those of a tree. `feature` says which constant or function it is. */
enum { TEMPLATE_CONSTANT = TREE_OP_COUNT, TEMPLATE_UNKNOWN };

typedef struct unknown_function {
    size_t count;
    int arguments[MAX_ARGUMENTS]; /* earlier nodes */
} unknown_function;

typedef struct formula_template {
    size_t count, unknown_count;
    tree_node nodes[TREE_MAX_NODES]; /* the last is the result */
    constant_names constants;
    unknown_function unknowns[MAX_UNKNOWNS];
} formula_template;

/* An error says at which character the text goes wrong. */
bool template_parse(job *work, const char *text, column_names columns, formula_template *parsed);

/* Until they are learnt, a constant's levels count as one. Call this again once they are. */
bool template_check_size(job *work, const formula_template *parsed);
/* Marks the columns that it reads as numbers. */
void template_mark_numbers(const formula_template *parsed, bool *is_number);

/* All that a template leaves open. A function's features are the positions of its arguments. */
typedef struct template_filling {
    double constants[TREE_MAX_NODES]; /* by node */
    tree_formula functions[MAX_UNKNOWNS];
} template_filling;

/* A filled template as one tree, whose first nodes are the named constants. */
typedef struct filled_template {
    tree_formula formula;
    double *sources[TREE_MAX_NODES]; /* where in the filling each fitted constant came from */
    int result_of[MAX_UNKNOWNS];     /* the node of each function's value */
} filled_template;

/* Gives each constant and each function the value 1. */
void filling_start(template_filling *filling);
/* With a `column` of 0 or more, function `function` is instead that input. False if the tree would
 * be too large. */
bool template_fill(const formula_template *given, template_filling *filling, size_t function,
                   int column, filled_template *filled);
/* One argument of a function, as a tree of its own. */
bool template_argument(const formula_template *given, template_filling *filling, int node,
                       filled_template *filled);
/* Copies the tree's constants back into the filling. */
void filling_update(const filled_template *filled);

#endif
