/* Whole powers become shared products, halves become roots, and the rest exp(p·log x). Equal nodes
 * are stored once. */
#include "symbolic/tree_search/lower.h"

enum { NONE = -1, MAX_WHOLE_POWER = 32 };

/* Typical sizes that leave room before SYM1's saturation and guards. */
static const double LARGEST_SIZE = 1e9, LEAST_DIVISOR = 1e-8, LEAST_LOG_ARGUMENT = 1e-3;

typedef struct builder {
    const sketch *source;
    const table_facts *facts;
    input_units units;
    tree_formula *formula;
    double sizes[TREE_MAX_NODES]; /* a rough magnitude for each node */
    bool failed;
} builder;

/* Either side may be NONE, which stands for 1. */
typedef struct fraction {
    int above, below;
} fraction;

static int store(builder *b, tree_node node, double size) {
    tree_formula *formula = b->formula;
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
    b->sizes[count] = size;
    return count;
}

static int constant(builder *b, double value) {
    b->failed |= !(fabs(value) <= TREE_LIMIT);
    return store(b, (tree_node){TREE_CONST, NONE, NONE, NONE, value}, fabs(value));
}

/* A value as large as the target is no worse for being written in the caller's units. */
static double largest_size(const table_facts *facts) {
    double target = fabs(facts->target.shift) + facts->target.scale;
    return fmax(LARGEST_SIZE, fmin(16 * target, TREE_LIMIT / 10));
}

static int operate(builder *b, tree_op op, int left, int right) {
    double size = 1;
    if (b->units == UNITS_NATURAL) {
        double first = b->sizes[left], second = right == NONE ? 0 : b->sizes[right];
        if (op == TREE_SUB || op == TREE_ADD)
            size = first + second;
        else if (op <= TREE_SQRT)
            size = op == TREE_MUL   ? first * second
                   : op == TREE_DIV ? first / second
                                    : tree_apply(op, first, 0);
        b->failed |= size > largest_size(b->facts) || (op == TREE_DIV && second < LEAST_DIVISOR) ||
                     (op == TREE_LOG && first < LEAST_LOG_ARGUMENT);
    }
    return store(b, (tree_node){(int32_t)op, left, right, NONE, 0}, size);
}

static int function_of(builder *b, tree_op op, int argument) {
    return operate(b, op, argument, NONE);
}

static int times(builder *b, int left, int right) {
    return left == NONE ? right : right == NONE ? left : operate(b, TREE_MUL, left, right);
}

static int plus(builder *b, int total, int node, bool negative) {
    return total == NONE ? node : operate(b, negative ? TREE_SUB : TREE_ADD, total, node);
}

static int scaled_fraction(builder *b, double coefficient, fraction f) {
    if (coefficient != 1 || f.above == NONE)
        f.above = times(b, constant(b, coefficient), f.above);
    return f.below == NONE ? f.above : operate(b, TREE_DIV, f.above, f.below);
}

static int lower_column(builder *b, int index) {
    const column_facts *column = &b->facts->columns[index];
    int node =
        store(b, (tree_node){TREE_VAR, NONE, NONE, (int32_t)column->source, 0}, column->scale);
    if (column->shift != 0) {
        node = store(b, (tree_node){TREE_SUB, node, constant(b, column->shift), NONE, 0},
                     column->scale);
    }
    if (b->units != UNITS_SCALED)
        return node;
    /* A factor too large for one constant is applied as its roots. */
    double factor = 1 / column->scale;
    int steps = 1;
    for (; factor >= TREE_LIMIT && steps < 8; steps *= 2)
        factor = sqrt(factor);
    for (int root = constant(b, factor); steps > 0; steps--)
        node = times(b, root, node);
    return node;
}

static int lower_sum(builder *b, int index);

static int lower_base(builder *b, int index) {
    static const tree_op OPS[] = {[PART_EXP] = TREE_EXP, [PART_LOG] = TREE_LOG,
                                  [PART_SIN] = TREE_SIN, [PART_COS] = TREE_COS,
                                  [PART_ABS] = TREE_ABS, [PART_TANH] = TREE_TANH};
    const part *p = &b->source->parts[index];
    if (p->kind == PART_COLUMN)
        return lower_column(b, p->column);
    int sum = lower_sum(b, index);
    return p->kind == PART_POWER ? sum : function_of(b, OPS[p->kind], sum);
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
    int bases[MAX_PARTS], powers[MAX_PARTS], count = 0, logs = NONE;
    fraction root = {NONE, NONE};
    double log_size = 0;
    EACH_CHILD(child, b->source, term) {
        const part *p = &b->source->parts[child];
        int base = lower_base(b, child);
        if (!(fabs(p->value) <= (double)MAX_WHOLE_POWER) || 2 * p->value != (int)(2 * p->value)) {
            b->failed |= is_whole(p);
            int product = times(b, constant(b, p->value), function_of(b, TREE_LOG, base));
            logs = plus(b, logs, product, false);
            if (b->units == UNITS_NATURAL)
                log_size += p->value * log(b->sizes[base]);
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
        f.above = times(b, f.above, function_of(b, TREE_SQRT, scaled_fraction(b, 1, root)));
    else if (root.below != NONE)
        f.below = times(b, f.below, function_of(b, TREE_SQRT, root.below));
    if (logs != NONE) {
        int power = function_of(b, TREE_EXP, logs);
        b->sizes[power] = exp(log_size);
        b->failed |= fabs(log_size) > log(LARGEST_SIZE);
        f.above = times(b, f.above, power);
    }
    return f;
}

/* Adds a term to the total, with the others that share the size of its coefficient. */
static int add_group(builder *b, int total, int first, bool *done) {
    const sketch *s = b->source;
    double coefficient = s->parts[first].value;
    fraction group = lower_term(b, first);
    done[first] = true;
    EACH_CHILD(term, s, s->parts[first].parent) {
        double value = s->parts[term].value;
        if (done[term] || fabs(value) != fabs(coefficient) || fabs(value) == 1 ||
            is_leaf(s, term) || is_leaf(s, first))
            continue;
        int earlier = scaled_fraction(b, 1, group);
        int later = scaled_fraction(b, 1, lower_term(b, term));
        group = (fraction){plus(b, earlier, later, value != coefficient), NONE};
        done[term] = true;
    }
    int node = scaled_fraction(b, total == NONE ? coefficient : fabs(coefficient), group);
    return plus(b, total, node, coefficient < 0);
}

static int lower_sum(builder *b, int index) {
    const sketch *s = b->source;
    if (is_leaf(s, index))
        return constant(b, 0);
    bool done[MAX_PARTS] = {0};
    int total = NONE;
    /* Starting with a positive term, or else with a constant factor, saves a negation. */
    for (int pass = 0; pass < 3; pass++)
        EACH_CHILD(term, s, index) {
            double value = s->parts[term].value;
            if (!done[term] && (pass == 0 ? value > 0 : pass == 2 || value != -1))
                total = add_group(b, total, term, done);
        }
    return total;
}

bool sketch_lower(const sketch *s, const table_facts *facts, input_units units,
                  tree_formula *formula) {
    builder b;
    b.source = s, b.facts = facts, b.units = units, b.formula = formula, b.failed = s->broken;
    formula->count = 0;
    lower_sum(&b, 0);
    formula->complexity = tree_complexity(formula->nodes, formula->count);
    return !b.failed;
}

void sketch_measure(sketch *s, const table_facts *facts) {
    tree_formula formula;
    bool fits = sketch_lower(s, facts, UNITS_SEARCH, &formula);
    s->complexity = fits ? formula.complexity : INFINITY;
    s->nodes = (int)formula.count;
}
