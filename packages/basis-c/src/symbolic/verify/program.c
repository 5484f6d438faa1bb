#include "symbolic/verify/program.h"

#include <float.h>

int program_step(program *code, int op, int a, int b, double number) {
    bool selects = op == TREE_MIN || op == TREE_MAX;
    if (selects && a == b)
        return a;
    if ((selects || op == TREE_ADD || op == TREE_MUL) && a > b)
        return program_step(code, op, b, a, number);
    for (int i = 0; i < code->count; i++) {
        const instruction *old = &code->steps[i];
        if (old->op == op && old->a == a && old->b == b && old->number == number)
            return i;
    }
    code->steps[code->count] = (instruction){op, a, b, number};
    return code->count++;
}

static int unary(program *code, int op, int a) {
    return program_step(code, op, a, NO_STEP, 0);
}

static int constant(program *code, double value) {
    return program_step(code, TREE_CONST, NO_STEP, NO_STEP, value);
}

static int with_constant(program *code, int op, int a, double value) {
    return program_step(code, op, a, constant(code, value), 0);
}

static int variable(program *code, size_t feature) {
    size_t position = 0;
    while (position < code->variables && code->features[position] != feature)
        position++;
    if (position == code->variables)
        code->features[code->variables++] = feature;
    return program_step(code, TREE_VAR, NO_STEP, NO_STEP, (double)position);
}

static int protect(program *code, int at, double low, double high) {
    code->protections[code->protection_count++] = (protection){at, {low, high}, false, false};
    return at;
}

static void keep_from_zero(program *code, int at, double least) {
    protect(code, unary(code, TREE_ABS, at), least, INFINITY);
    code->protections[code->protection_count - 1].keeps_from_zero = true;
}

static int clamp(program *code, int a, double limit) {
    return program_step(code, STEP_CLAMP, protect(code, a, -limit, limit), NO_STEP, limit);
}

static int divide(program *code, int a, int b, double least) {
    keep_from_zero(code, b, least);
    return program_step(code, TREE_DIV, a, b, least);
}

static int log_of_size(program *code, int a, double offset) {
    return unary(code, TREE_LOG, with_constant(code, TREE_ADD, unary(code, TREE_ABS, a), offset));
}

/* Saturation is left out where it cannot act. No node can be infinite, as its operands are not
 * beyond 1e12. */
static int add_node(program *code, const tree_node *node, int a, int b) {
    switch (node->op) {
    case TREE_CONST:
        a = constant(code, node->value);
        return fabs(node->value) > TREE_LIMIT ? clamp(code, a, TREE_LIMIT) : a;
    case TREE_VAR:
        return clamp(code, variable(code, (size_t)node->feature), TREE_LIMIT);
    case TREE_ADD:
    case TREE_SUB:
    case TREE_MUL:
        return clamp(code, program_step(code, node->op, a, b, 0), TREE_LIMIT);
    case TREE_DIV:
        return clamp(code, divide(code, a, b, TREE_GUARD), TREE_LIMIT);
    case TREE_SQRT:
        return unary(code, TREE_SQRT, unary(code, TREE_ABS, protect(code, a, 0, INFINITY)));
    case TREE_LOG:
        return log_of_size(code, protect(code, a, TREE_GUARD, INFINITY), TREE_GUARD);
    case TREE_EXP:
        return clamp(code, unary(code, TREE_EXP, clamp(code, a, TREE_EXP_LIMIT)), TREE_LIMIT);
    default:
        return program_step(code, node->op, a, b, 0);
    }
}

/* The steps are defined everywhere, and equal the node wherever no protection is reached. */
static int add_unguarded_node(program *code, const tree_node *node, int a, int b) {
    switch (node->op) {
    case TREE_CONST:
        return constant(code, node->value);
    case TREE_VAR:
        return variable(code, (size_t)node->feature);
    case TREE_DIV:
        return protect(code, divide(code, a, b, DBL_TRUE_MIN), -DBL_MAX, DBL_MAX);
    case TREE_SQRT:
    case TREE_LOG:
    case TREE_LOG10:
        protect(code, a, node->op == TREE_SQRT ? 0 : DBL_TRUE_MIN, INFINITY);
        return unary(code, node->op, unary(code, TREE_ABS, a));
    case TREE_POW:
        if (code->steps[b].op != TREE_CONST || !is_whole_exponent(code->steps[b].number))
            a = unary(code, TREE_ABS, protect(code, a, 0, INFINITY));
        /* fall through */
    default:
        return protect(code, program_step(code, node->op, a, b, 0), -DBL_MAX, DBL_MAX);
    }
}

static int add_tree(program *code, const tree_formula *tree) {
    int steps[TREE_MAX_NODES], last = NO_STEP;
    size_t first_protection = code->protection_count;
    for (size_t n = 0; n < tree->count; n++) {
        const tree_node *node = &tree->nodes[n];
        last = steps[n] = (tree->guarded ? add_node : add_unguarded_node)(
            code, node, node->left < 0 ? NO_STEP : steps[node->left],
            node->right < 0 ? NO_STEP : steps[node->right]);
    }
    for (size_t i = first_protection; i < code->protection_count; i++)
        code->protections[i].unguarded = !tree->guarded;
    return last;
}

static int add_source(program *code, size_t source, size_t inputs, const int *terms) {
    return source < inputs ? unary(code, STEP_FLOAT32, variable(code, source))
                           : terms[source - inputs];
}

static int add_term(program *code, const family_term *term, size_t inputs, const int *terms) {
    static const int PLAIN[] = {TREE_ADD, TREE_SUB, TREE_MUL, TREE_DIV,
                                TREE_SIN, TREE_COS, TREE_TANH};
    int a = add_source(code, term->a, inputs, terms);
    if (!family_is_unary(term->op)) {
        int b = add_source(code, term->b, inputs, terms);
        return term->op == FAMILY_DIV ? divide(code, a, b, FAMILY_GUARD)
                                      : program_step(code, PLAIN[term->op], a, b, 0);
    }
    int z = with_constant(code, TREE_ADD, with_constant(code, TREE_MUL, a, term->p0), term->p1);
    switch (term->op) {
    case FAMILY_LOGABS:
        keep_from_zero(code, z, FAMILY_GUARD);
        return log_of_size(code, z, FAMILY_GUARD);
    case FAMILY_SQRTABS:
        return unary(code, TREE_SQRT, unary(code, TREE_ABS, z));
    case FAMILY_EXPCLAMP:
        return unary(code, TREE_EXP, clamp(code, z, FAMILY_EXP_LIMIT));
    default:
        return unary(code, PLAIN[term->op], z);
    }
}

static int add_family(program *code, const family_formula *family, size_t inputs) {
    int terms[FAMILY_MAX_TERMS] = {0}, sum = constant(code, family->bias);
    for (size_t t = 0; t < family->count; t++) {
        const family_term *term = &family->terms[t];
        terms[t] = protect(code, add_term(code, term, inputs, terms), -DBL_MAX, DBL_MAX);
        /* The sine of an overflow is NaN, which no interval shows, so its argument is watched. */
        if (term->op == FAMILY_SIN || term->op == FAMILY_COS)
            protect(code, code->steps[terms[t]].a, -DBL_MAX, DBL_MAX);
        int weighted = with_constant(code, TREE_MUL, terms[t], term->coefficient);
        sum = program_step(code, TREE_ADD, sum, weighted, 0);
    }
    return protect(code, unary(code, STEP_FLOAT32, sum), -DBL_MAX, DBL_MAX);
}

int program_add_formula(program *code, const subject *formula) {
    return formula->type == SUBJECT_TREE ? add_tree(code, &formula->tree)
                                         : add_family(code, &formula->family, formula->inputs);
}
