/* A tree as text: brackets only where precedence needs them, repeated factors as powers, and the
 * sign of a product in front of it. The abs that SYM1 builds into sqrt and log is written out. */
#include "symbolic/model/formula_text.h"

enum { TREE_DIGITS = 12 };

typedef enum precedence { OF_SUM, OF_PRODUCT, OF_POWER, OF_ATOM } precedence;

typedef struct printer {
    writer *out;
    const tree_formula *formula;
    column_names columns;
} printer;

/* The operands of a chain of multiplications and negations, each with its number of uses. */
typedef struct product {
    int count;
    struct factor {
        uint8_t node;
        uint16_t power; /* below TREE_MAX_WRITTEN */
    } factors[TREE_MAX_NODES];
} product;

static void write_expression(const printer *p, int at, precedence least);

static const tree_node *node_at(const printer *p, int at) {
    return &p->formula->nodes[at];
}

static bool same_factor(const printer *p, int a, int b) {
    return a == b || (node_at(p, a)->op == TREE_VAR && node_at(p, b)->op == TREE_VAR &&
                      node_at(p, a)->feature == node_at(p, b)->feature);
}

static void collect_factors(const printer *p, int at, product *into) {
    const tree_node *node = node_at(p, at);
    if (node->op == TREE_MUL || node->op == TREE_NEG) {
        collect_factors(p, node->left, into);
        if (node->op == TREE_MUL)
            collect_factors(p, node->right, into);
        return;
    }
    int place = 0;
    while (place < into->count && !same_factor(p, into->factors[place].node, at))
        place++;
    if (place == into->count)
        into->factors[into->count].node = (uint8_t)at, into->factors[into->count++].power = 0;
    into->factors[place].power++;
}

/* Whether the text starts with a minus, which write_magnitude leaves out. */
static bool is_negative(const printer *p, int at) {
    const tree_node *node = node_at(p, at);
    if (node->op == TREE_MUL || node->op == TREE_DIV)
        return is_negative(p, node->left) != is_negative(p, node->right);
    return node->op == TREE_NEG ? !is_negative(p, node->left) : node->value < 0;
}

/* That of the text without its sign. */
static precedence precedence_of(const printer *p, int at) {
    const tree_node *node = node_at(p, at);
    if (node->op == TREE_NEG)
        return precedence_of(p, node->left);
    if (node->op == TREE_ADD || node->op == TREE_SUB)
        return OF_SUM;
    if (node->op == TREE_MUL) {
        product whole = {0};
        collect_factors(p, at, &whole);
        return whole.count == 1 ? OF_POWER : OF_PRODUCT;
    }
    if (node->op == TREE_DIV)
        return OF_PRODUCT;
    return node->op == TREE_POW ? OF_POWER : OF_ATOM;
}

static void write_magnitude(const printer *p, int at, precedence least);

/* Neighbouring columns go in the table's order. */
static void order_columns(const printer *p, product *whole) {
    for (int i = 1; i < whole->count; i++)
        for (struct factor *at = &whole->factors[i]; at > whole->factors; at--) {
            int32_t later = node_at(p, at->node)->feature,
                    earlier = node_at(p, at[-1].node)->feature;
            if (later < 0 || earlier < later)
                break;
            struct factor moved = at[-1];
            at[-1] = *at, *at = moved;
        }
}

static void write_product(const printer *p, int at) {
    product whole = {0};
    collect_factors(p, at, &whole);
    order_columns(p, &whole);
    int written = 0;
    /* Constants first. */
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < whole.count; i++) {
            int factor = whole.factors[i].node, power = whole.factors[i].power;
            const tree_node *node = node_at(p, factor);
            if ((node->op != TREE_CONST) != pass)
                continue;
            bool last_chance = !written && i + 1 == whole.count;
            if (node->op == TREE_CONST && fabs(node->value) == 1 && !last_chance)
                continue;
            write_text(p->out, written++ ? "*" : "");
            write_magnitude(p, factor, power > 1 ? OF_ATOM : OF_PRODUCT);
            if (power > 1)
                write_text(p->out, "^%d", power);
        }
}

static void write_call(const printer *p, const char *name, int first, int second) {
    write_text(p->out, "%s(", name);
    write_expression(p, first, OF_SUM);
    if (second >= 0) {
        write_text(p->out, ", ");
        write_expression(p, second, OF_SUM);
    }
    write_text(p->out, ")");
}

/* The argument of a guarded sqrt or log, in brackets. */
static void write_size(const printer *p, int at) {
    write_call(p, "abs", node_at(p, at)->op == TREE_ABS ? node_at(p, at)->left : at, -1);
}

static void write_exponent(const printer *p, int at) {
    write_text(p->out, "^");
    if (node_at(p, at)->op == TREE_CONST)
        write_number(p->out, node_at(p, at)->value, TREE_DIGITS);
    else
        write_expression(p, at, OF_ATOM);
}

/* A sum that is added needs no brackets, so its terms join the others. */
static void write_terms(const printer *p, int at, bool subtracted, bool first) {
    const tree_node *node = node_at(p, at);
    if (!subtracted && (node->op == TREE_ADD || node->op == TREE_SUB)) {
        write_terms(p, node->left, false, first);
        write_terms(p, node->right, node->op == TREE_SUB, false);
    } else if (node->op == TREE_NEG) {
        write_terms(p, node->left, !subtracted, first);
    } else {
        bool minus = subtracted != is_negative(p, at);
        write_text(p->out, "%s", first ? (minus ? "-" : "") : minus ? " - " : " + ");
        write_magnitude(p, at, OF_PRODUCT);
    }
}

/* As the template has it. The values are among the constants. */
static void write_level(const printer *p, const tree_node *node) {
    const constant_names *known = p->columns.constants;
    size_t constant = known ? constant_of_node(known, (size_t)node->right) : 0;
    write_text(p->out, "%s[", known && constant < known->count ? known->names[constant] : "c");
    write_expression(p, node->left, OF_SUM);
    write_text(p->out, "]");
}

static void write_unbracketed(const printer *p, int at) {
    const tree_node *node = node_at(p, at);
    if (node->op == TREE_CONST) {
        write_number(p->out, fabs(node->value), TREE_DIGITS);
    } else if (node->op == TREE_VAR) {
        write_source(p->out, (size_t)node->feature, p->columns);
    } else if (node->op == TREE_ADD || node->op == TREE_SUB) {
        write_terms(p, at, false, true);
    } else if (node->op == TREE_MUL) {
        write_product(p, at);
    } else if (node->op == TREE_DIV) {
        write_magnitude(p, node->left, OF_PRODUCT);
        write_text(p->out, "/");
        write_magnitude(p, node->right, OF_POWER);
    } else if (node->op == TREE_NEG) {
        write_unbracketed(p, node->left);
    } else if (node->op == TREE_LEVEL) {
        write_level(p, node);
    } else if (node->op == TREE_POW) {
        write_expression(p, node->left, OF_ATOM);
        write_exponent(p, node->right);
    } else if (p->formula->guarded && needs_positive(node->op)) {
        write_text(p->out, "%s(", TREE_OPERATORS[node->op].name);
        write_size(p, node->left);
        write_text(p->out, ")");
    } else {
        write_call(p, TREE_OPERATORS[node->op].name, node->left, node->right);
    }
}

/* What follows a sign or an operator. */
static void write_magnitude(const printer *p, int at, precedence least) {
    bool brackets = precedence_of(p, at) < least;
    write_text(p->out, brackets ? "(" : "");
    write_unbracketed(p, at);
    write_text(p->out, brackets ? ")" : "");
}

static void write_expression(const printer *p, int at, precedence least) {
    bool negative = is_negative(p, at);
    bool brackets = negative ? least > OF_SUM : precedence_of(p, at) < least;
    write_text(p->out, "%s%s", brackets ? "(" : "", negative ? "-" : "");
    if (negative)
        write_magnitude(p, at, OF_PRODUCT);
    else
        write_unbracketed(p, at);
    write_text(p->out, brackets ? ")" : "");
}

void write_tree_text(writer *out, const tree_formula *formula, column_names columns) {
    write_expression(&(printer){out, formula, columns}, (int)formula->count - 1, OF_SUM);
}
