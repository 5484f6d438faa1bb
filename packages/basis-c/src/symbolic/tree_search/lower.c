/* Whole powers become shared products, halves become roots, and the rest pow, as far as the allowed
 * operators go. Equal nodes are stored once. */
#include "symbolic/tree_search/lower.h"

#include "base/random.h"
#include "symbolic/tree_search/length_price.h"

enum { NONE = -1 };

typedef struct builder {
    const expression *source;
    const table_facts *facts;
    input_units units;
    tree_formula *formula;
    bool never_negative[TREE_MAX_NODES];
    bool failed, barred;
} builder;

/* Either side may be NONE, which stands for 1. */
typedef struct fraction {
    int above, below;
} fraction;

static int store(builder *b, tree_node node, bool never_negative) {
    tree_formula *formula = b->formula;
    /* Every term has a coefficient, which needs no leave. */
    bool coefficient = node.op == TREE_MUL && formula->nodes[node.left].op == TREE_CONST;
    b->barred |= !coefficient && !allows(b->facts, (tree_op)node.op);
    int count = (int)formula->count;
    for (int i = (node.left > node.right ? node.left : node.right) + 1; i < count; i++) {
        const tree_node *old = &formula->nodes[i];
        if (old->op == node.op && old->left == node.left && old->right == node.right &&
            old->feature == node.feature && old->value == node.value)
            return i;
    }
    if (count == TREE_MAX_NODES) {
        b->failed = true;
        return 0;
    }
    formula->nodes[formula->count++] = node;
    formula->fitted[count] = node.op == TREE_CONST && fabs(node.value) != 1;
    b->never_negative[count] = never_negative;
    return count;
}

static int constant(builder *b, double value) {
    b->failed |= !isfinite(value);
    return store(b, (tree_node){TREE_CONST, NONE, NONE, NONE, value}, value >= 0);
}

/* Wherever the columns that were positive stay so. */
static bool is_never_negative(const builder *b, tree_op op, int left, int right) {
    if (op == TREE_ADD || op == TREE_MUL || op == TREE_DIV)
        return left == right ? op != TREE_ADD || b->never_negative[left]
                             : b->never_negative[left] && b->never_negative[right];
    return op == TREE_ABS || op == TREE_SQRT || op == TREE_EXP || op == TREE_POW;
}

static int operate(builder *b, tree_op op, int left, int right) {
    return store(b, (tree_node){(int32_t)op, left, right, NONE, 0},
                 is_never_negative(b, op, left, right));
}

static int function_of(builder *b, tree_op op, int argument) {
    return operate(b, op, argument, NONE);
}

static int times(builder *b, int left, int right) {
    return left == NONE ? right : right == NONE ? left : operate(b, TREE_MUL, left, right);
}

/* A sum that was positive on the data may not be so just beside it. */
static int kept_positive(builder *b, int node) {
    bool needed =
        b->units != UNITS_SEARCH && !b->never_negative[node] && allows(b->facts, TREE_ABS);
    return needed ? function_of(b, TREE_ABS, node) : node;
}

static int plus(builder *b, int total, int node, bool negative) {
    return total == NONE ? node : operate(b, negative ? TREE_SUB : TREE_ADD, total, node);
}

/* Whether to subtract the opposite of such a value, which saves a sign or the lack of an operator.
 */
static bool subtracts(const builder *b, double value) {
    return allows(b->facts, TREE_SUB) && (value < 0 || !allows(b->facts, TREE_ADD));
}

static int plus_constant(builder *b, int total, double value) {
    bool negative = subtracts(b, value);
    return plus(b, total, constant(b, negative ? -value : value), negative);
}

static int scaled_fraction(builder *b, double coefficient, fraction f) {
    if (coefficient != 1 || f.above == NONE)
        f.above = times(b, constant(b, coefficient), f.above);
    return f.below == NONE ? f.above : operate(b, TREE_DIV, f.above, f.below);
}

/* The constant behind the last node was chosen, not fitted. */
static int with_fixed_constant(builder *b, int node) {
    b->formula->fitted[b->failed ? 0 : b->formula->nodes[node].right] = false;
    return node;
}

static int lower_column(builder *b, int index) {
    const column_facts *column = &b->facts->columns[index];
    int node = store(b, (tree_node){TREE_VAR, NONE, NONE, (int32_t)column->source, 0},
                     column->shift == 0 && column->low >= 0);
    if (column->shift != 0)
        node = with_fixed_constant(b, plus_constant(b, node, -column->shift));
    if (b->units != UNITS_SCALED)
        return node;
    bool divides = allows(b->facts, TREE_DIV);
    int scale = constant(b, divides ? column->scale : 1 / column->scale);
    return with_fixed_constant(b, operate(b, divides ? TREE_DIV : TREE_MUL, node, scale));
}

static const tree_op FUNCTION_OPS[] = {[PART_EXP] = TREE_EXP, [PART_LOG] = TREE_LOG,
                                       [PART_SIN] = TREE_SIN, [PART_COS] = TREE_COS,
                                       [PART_ABS] = TREE_ABS, [PART_TANH] = TREE_TANH};

static bool is_product_of_roots(const table_facts *facts, double exponent) {
    return fabs(exponent) <= (double)MAX_WHOLE_POWER && 2 * exponent == (int)(2 * exponent) &&
           (exponent > 0 || allows(facts, TREE_DIV)) &&
           (fabs(exponent) <= 1 || allows(facts, TREE_MUL)) &&
           (exponent == (int)exponent || allows(facts, TREE_SQRT));
}

bool allows_part(const table_facts *facts, part_kind kind, double exponent) {
    if (kind == PART_SIN || kind == PART_COS)
        return allows(facts, TREE_SIN) || allows(facts, TREE_COS);
    if (kind >= PART_EXP)
        return allows(facts, FUNCTION_OPS[kind]);
    return is_product_of_roots(facts, exponent) || allows_any_power(facts);
}

static int lower_sum(builder *b, int index, double offset);

static int lower_base(builder *b, int index) {
    const part *p = &b->source->parts[index];
    if (p->kind == PART_COLUMN)
        return lower_column(b, p->column);
    tree_op op = FUNCTION_OPS[p->kind];
    /* Either wave stands in for the other, a quarter turn on. */
    if ((op == TREE_SIN || op == TREE_COS) && !allows(b->facts, op))
        return function_of(b, op == TREE_SIN ? TREE_COS : TREE_SIN,
                           lower_sum(b, index, op == TREE_SIN ? -PI / 2 : PI / 2));
    int sum = lower_sum(b, index, 0);
    if (p->kind == PART_POWER)
        return sum;
    return function_of(b, op, op == TREE_LOG ? kept_positive(b, sum) : sum);
}

static int real_power(builder *b, int base, const part *p) {
    base = is_whole(p) ? base : kept_positive(b, base);
    if (allows(b->facts, TREE_POW))
        return operate(b, TREE_POW, base, constant(b, p->value));
    b->barred |= !b->never_negative[base] && is_whole(p);
    return function_of(b, TREE_EXP,
                       times(b, constant(b, p->value), function_of(b, TREE_LOG, base)));
}

/* Π base^power over the powers of one sign, by squaring them together. */
static int product_of_powers(builder *b, const int *bases, const int *powers, int count, int sign) {
    int product = NONE;
    for (int bit = MAX_WHOLE_POWER; bit; bit /= 2) {
        product = times(b, product, product);
        for (int i = 0; i < count; i++)
            if (sign * powers[i] > 0 && (sign * powers[i] & bit))
                product = times(b, product, bases[i]);
    }
    return product;
}

/* Without its coefficient. */
static fraction lower_term(builder *b, int term) {
    int bases[MAX_PARTS], powers[MAX_PARTS], count = 0, others = NONE;
    bases[0] = powers[0] = 0;
    fraction root = {NONE, NONE};
    EACH_CHILD(child, b->source, term) {
        const part *p = &b->source->parts[child];
        int base = lower_base(b, child);
        if (!is_product_of_roots(b->facts, p->value)) {
            others = times(b, others, real_power(b, base, p));
            continue;
        }
        bases[count] = base;
        powers[count++] = (int)p->value;
        int *side = p->value > 0 ? &root.above : &root.below;
        if (p->value != (int)p->value)
            *side = times(b, *side, base);
    }
    fraction f;
    f.above = product_of_powers(b, bases, powers, count, 1);
    f.below = product_of_powers(b, bases, powers, count, -1);
    if (root.above != NONE)
        f.above = times(b, f.above,
                        function_of(b, TREE_SQRT, kept_positive(b, scaled_fraction(b, 1, root))));
    else if (root.below != NONE)
        f.below = times(b, f.below, function_of(b, TREE_SQRT, kept_positive(b, root.below)));
    f.above = times(b, f.above, others);
    return f;
}

/* Adds a term to the total, with the others that share the size of its coefficient. */
static int add_group(builder *b, int total, int first, double offset, bool *done) {
    const expression *s = b->source;
    double coefficient = s->parts[first].value + (is_leaf(s, first) ? offset : 0);
    fraction group = lower_term(b, first);
    done[first] = true;
    EACH_CHILD(term, s, s->parts[first].parent) {
        double value = s->parts[term].value;
        if (done[term] || fabs(value) != fabs(coefficient) || fabs(value) == 1 ||
            is_leaf(s, term) || is_leaf(s, first) ||
            !allows(b->facts, value == coefficient ? TREE_ADD : TREE_SUB))
            continue;
        int earlier = scaled_fraction(b, 1, group);
        int later = scaled_fraction(b, 1, lower_term(b, term));
        group = (fraction){plus(b, earlier, later, value != coefficient), NONE};
        done[term] = true;
    }
    bool negative = total != NONE && subtracts(b, coefficient);
    return plus(b, total, scaled_fraction(b, negative ? -coefficient : coefficient, group),
                negative);
}

static int lower_sum(builder *b, int index, double offset) {
    const expression *s = b->source;
    if (is_leaf(s, index))
        return constant(b, 0);
    bool done[MAX_PARTS] = {0};
    int total = NONE;
    /* Starting with a positive term, or else with a constant factor, saves a negation. */
    for (int pass = 0; pass < 3; pass++)
        EACH_CHILD(term, s, index) {
            double value = s->parts[term].value;
            if (!done[term] && (pass == 0 ? value > 0 : pass == 2 || value != -1))
                total = add_group(b, total, term, offset, done);
        }
    EACH_CHILD(term, s, index)
        offset = is_leaf(s, term) ? 0 : offset;
    return offset == 0 ? total : with_fixed_constant(b, plus_constant(b, total, offset));
}

static void build(builder *b, const expression *s, const table_facts *facts, input_units units,
                  tree_formula *formula) {
    b->source = s, b->facts = facts, b->units = units, b->formula = formula;
    b->failed = s->broken, b->barred = false;
    formula->count = 0;
    formula->dimensional = false;
    formula->guarded = formula->unconverged = false;
    lower_sum(b, 0, 0);
    formula->complexity = tree_complexity(formula->nodes, formula->count);
}

bool expression_lower(const expression *s, const table_facts *facts, input_units units,
                      tree_formula *formula) {
    builder b;
    build(&b, s, facts, units, formula);
    return !b.failed && !b.barred;
}

double description_length(const tree_formula *formula) {
    double length = formula->complexity + DIMENSION_LENGTH * formula->dimensional;
    for (size_t n = 0; n < formula->count; n++) {
        int op = formula->nodes[n].op;
        length += CONSTANT_LENGTH * formula->fitted[n] - POWER_DISCOUNT * (op == TREE_POW) +
                  WAVE_LENGTH * (op == TREE_SIN || op == TREE_COS);
    }
    return length;
}

void expression_measure(expression *s, const table_facts *facts) {
    builder b;
    tree_formula formula;
    build(&b, s, facts, UNITS_SEARCH, &formula);
    s->length = b.failed ? INFINITY : description_length(&formula);
    s->nodes = (int)formula.count;
    s->barred = b.barred;
}
