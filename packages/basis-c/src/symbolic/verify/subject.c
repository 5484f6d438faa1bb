#include "symbolic/verify/subject.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/sizes.h"

bool verify_reject(job *work, const char *name, const char *wanted, const entry *value) {
    return job_reject(work, "%s must be %s; got %s", name, wanted,
                      phrase_of_value(entry_as_param(value)).text);
}

size_t verify_read_count(job *work, const entry *value, const char *name, size_t low, size_t high) {
    double number = entry_number(value);
    if (number >= (double)low && number <= (double)high && number == floor(number))
        return (size_t)number;
    char wanted[64];
    snprintf(wanted, sizeof wanted, "an integer from %zu to %zu", low, high);
    verify_reject(work, name, wanted, value);
    return low;
}

/* A node or a term, and how messages refer to it. */
typedef struct part {
    job *work;
    const entry *object;
    const char *formula, *list;
    size_t index;
} part;

static phrase name_of(const part *at, const char *key) {
    phrase name;
    if (at->list)
        snprintf(name.text, sizeof name.text, "%s.%s[%zu].%s", at->formula, at->list, at->index,
                 key);
    else
        snprintf(name.text, sizeof name.text, "%s.%s", at->formula, key);
    return name;
}

static size_t read_index(const part *at, const char *key, size_t count) {
    if (!count)
        return job_reject(at->work, "%s must be an earlier node, and there is none",
                          name_of(at, key).text);
    return verify_read_count(at->work, entry_member(at->object, key), name_of(at, key).text, 0,
                             count - 1);
}

static double read_finite(const part *at, const char *key, double absent) {
    const entry *value = entry_member(at->object, key);
    double number = value ? entry_number(value) : absent;
    if (!isfinite(number))
        verify_reject(at->work, name_of(at, key).text, "a finite number", value);
    return number;
}

static size_t read_op(const part *at, const subject *formula) {
    bool of_tree = formula->type == SUBJECT_TREE;
    const entry *name = entry_member(at->object, "op"), *id = entry_member(at->object, "opId");
    size_t count = !of_tree                ? (size_t)FAMILY_OP_COUNT
                   : formula->tree.guarded ? TREE_POW
                                           : TREE_LEVEL;
    if (id && !name)
        return read_index(at, "opId", count);
    phrase known = {""};
    for (size_t op = 0; op < count; op++) {
        const char *text = of_tree ? TREE_OPERATORS[op].name : FAMILY_OP_NAMES[op];
        if (entry_is_text(name, text)) {
            if (id && entry_number(id) != (double)op)
                job_reject(at->work, "%s must be %zu for '%s'", name_of(at, "opId").text, op, text);
            return op;
        }
        phrase_append(&known, op ? "'%s'" : "one of '%s'", text);
    }
    return verify_reject(at->work, name_of(at, "op").text, known.text, name);
}

static void read_node(const part *at, subject *formula) {
    if (entry_is_text(entry_member(at->object, "op"), TREE_OPERATORS[TREE_LEVEL].name))
        job_reject(at->work, "a formula with a constant per level cannot be verified; fit a "
                             "template that has one level's values written in, and verify that");
    tree_node node = {(int32_t)read_op(at, formula), -1, -1, -1, 0};
    if (node.op == TREE_CONST)
        node.value = read_finite(at, "value", NAN);
    if (node.op == TREE_VAR) {
        node.feature = (int32_t)read_index(at, "feature", VERIFY_MAX_FEATURES);
        formula->inputs = max_size(formula->inputs, (size_t)node.feature + 1);
    }
    if (TREE_OPERATORS[node.op].arity > 0)
        node.left = (int32_t)read_index(at, "left", at->index);
    if (TREE_OPERATORS[node.op].arity > 1)
        node.right = (int32_t)read_index(at, "right", at->index);
    formula->tree.nodes[formula->tree.count++] = node;
}

static void read_term(const part *at, subject *formula) {
    size_t sources = formula->states_inputs ? formula->inputs + at->index : VERIFY_MAX_FEATURES;
    family_term term = {.op = (family_op)read_op(at, formula), .p0 = 1};
    term.a = (uint32_t)read_index(at, "featureA", sources);
    if (family_is_unary(term.op)) {
        term.p0 = read_finite(at, "p0", 1);
        term.p1 = read_finite(at, "p1", 0);
    } else
        term.b = (uint32_t)read_index(at, "featureB", sources);
    term.coefficient = read_finite(at, "coefficient", NAN);
    if (!formula->states_inputs)
        formula->inputs = max_size(formula->inputs, max_size(term.a, term.b) + 1);
    formula->family.terms[formula->family.count++] = term;
}

static void read_parts(part at, subject *formula) {
    bool of_tree = formula->type == SUBJECT_TREE;
    const char *key = of_tree ? "nodes" : "terms";
    const entry *list = entry_member(at.object, key);
    size_t most = of_tree ? (size_t)TREE_MAX_NODES : (size_t)FAMILY_MAX_TERMS;
    if (!entry_is(list, BASIS_LIST) || !list->children || list->children > most) {
        job_reject(at.work, "%s must be a list of 1 to %zu objects, as formula() gives it",
                   name_of(&at, key).text, most);
        return;
    }
    at.list = key;
    FOR_EACH_ENTRY(item, list) {
        at.object = item;
        (of_tree ? read_node : read_term)(&at, formula);
        at.index++;
    }
}

subject *subject_read(job *work, const entry *json, const char *name) {
    subject *formula = scratch_new(work, 1, 1, sizeof *formula);
    if (!entry_is(json, BASIS_OBJECT))
        verify_reject(work, name, "an object, as formula() gives it", json);
    if (!job_ok(work))
        return NULL;
    part at = {work, json, name, NULL, 0};
    const entry *kind = entry_member(json, "kind");
    formula->states_inputs = entry_is_text(kind, "sym.family.formula@3");
    if (formula->states_inputs || entry_is_text(kind, "sym.pg-family.formula@1") ||
        (!kind && entry_member(json, "terms")))
        formula->type = SUBJECT_FAMILY;
    else if (entry_is_text(kind, PLAIN_TREE_KIND))
        formula->type = SUBJECT_TREE;
    else if (entry_is(kind, BASIS_TEXT)) {
        formula->type = SUBJECT_UNSUPPORTED;
        return formula;
    } else if (kind)
        verify_reject(work, name_of(&at, "kind").text, "text", kind);
    if (formula->states_inputs)
        formula->inputs = verify_read_count(work, entry_member(json, "nFeatures"),
                                            name_of(&at, "nFeatures").text, 1, VERIFY_MAX_FEATURES);
    formula->tree.guarded = !kind;
    read_parts(at, formula);
    if (formula->type == SUBJECT_FAMILY)
        formula->family.bias = read_finite(&at, "bias", NAN);
    formula->workspace =
        scratch_doubles(work, formula->tree.count * TREE_TILE + FAMILY_MAX_TERMS, 1);
    formula->rounded = scratch_doubles(work, formula->inputs + 1, 1);
    return job_ok(work) ? formula : NULL;
}

static family_block block_of(const subject *formula) {
    return (family_block){formula->rounded, formula->inputs, 1, 1, formula->workspace, 1};
}

double subject_value(const subject *formula, const double *point) {
    double value;
    if (formula->type == SUBJECT_TREE) {
        tree_evaluate(&formula->tree, point, 1, 1, formula->workspace, &value);
        return value;
    }
    family_block block = block_of(formula);
    for (size_t t = 0; t < formula->family.count; t++) {
        const family_term *term = &formula->family.terms[t];
        if (term->a < formula->inputs)
            formula->rounded[term->a] = to_float32(point[term->a]);
        if (term->b < formula->inputs)
            formula->rounded[term->b] = to_float32(point[term->b]);
        family_term_values(term, &block, family_column(&block, t));
    }
    family_sum(&formula->family, &block, &value);
    return to_float32(value);
}

static const char *node_protection(const tree_node *node, const double *point,
                                   const double *workspace) {
    double a = node->left < 0 ? 0 : workspace[node->left * TREE_TILE];
    double b = node->right < 0 ? 0 : workspace[node->right * TREE_TILE];
    if (node->op == TREE_DIV && fabs(b) < TREE_GUARD)
        return "a divisor is nearer to zero than 1e-12";
    if (node->op == TREE_SQRT && a < 0)
        return "the argument of sqrt is negative";
    if (node->op == TREE_LOG && a < TREE_GUARD)
        return "the argument of log is below 1e-12";
    double unsaturated = node->op == TREE_CONST ? node->value
                         : node->op == TREE_VAR ? point[node->feature]
                         : node->op == TREE_ADD ? a + b
                         : node->op == TREE_SUB ? a - b
                         : node->op == TREE_MUL ? a * b
                         : node->op == TREE_DIV ? a / b
                         : node->op == TREE_EXP ? exp(a)
                                                : 0;
    if (node->op == TREE_EXP && fabs(a) > TREE_EXP_LIMIT)
        return "the argument of exp is beyond 40 in size";
    return fabs(unsaturated) > TREE_LIMIT ? "a value is beyond 1e12 in size" : NULL;
}

/* What an unguarded formula has in place of protections. */
static const char *node_failure(const tree_node *node, const double *workspace, double value) {
    if (isfinite(value))
        return NULL;
    double a = workspace[node->left * TREE_TILE];
    if (node->op == TREE_DIV && workspace[node->right * TREE_TILE] == 0)
        return "a divisor is zero";
    if (!needs_positive(node->op) || a > 0 || (a < 0 && isinf(value)))
        return "a value overflows";
    return node->op == TREE_SQRT  ? "the argument of sqrt is negative"
           : node->op == TREE_POW ? "the base of a power is not positive"
                                  : "the argument of log is not positive";
}

static const char *term_protection(const family_term *term, const family_block *block,
                                   double value) {
    double z = *family_source(block, term->a) * term->p0 + term->p1;
    if (term->op == FAMILY_DIV && fabs(*family_source(block, term->b)) < FAMILY_GUARD)
        return "a divisor is nearer to zero than 1e-6";
    if (term->op == FAMILY_LOGABS && fabs(z) < FAMILY_GUARD)
        return "the argument of logabs is nearer to zero than 1e-6";
    if (term->op == FAMILY_EXPCLAMP && fabs(z) > FAMILY_EXP_LIMIT)
        return "the argument of expclamp is beyond 6 in size";
    return isfinite(value) ? NULL : "a term overflows";
}

const char *subject_protection(const subject *formula, const double *point, size_t *place) {
    double value = subject_value(formula, point);
    family_block block = block_of(formula);
    for (*place = 0; *place < formula->tree.count + formula->family.count; ++*place) {
        const char *reached =
            subject_is_unguarded(formula)
                ? node_failure(&formula->tree.nodes[*place], formula->workspace,
                               formula->workspace[*place * TREE_TILE])
            : formula->type == SUBJECT_TREE
                ? node_protection(&formula->tree.nodes[*place], point, formula->workspace)
                : term_protection(&formula->family.terms[*place], &block,
                                  formula->workspace[*place]);
        if (reached)
            return reached;
    }
    return isfinite(value) ? NULL : "the sum overflows float32";
}
