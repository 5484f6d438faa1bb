#include "symbolic/model/formula_text.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/sizes.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

enum { TREE_DIGITS = 12, FAMILY_DIGITS = 5 };

column_names column_names_read(job *work, const basis_document *names, size_t inputs) {
    column_names columns = {inputs, NULL};
    const entry *list = names ? document_root(work, names, BASIS_LIST, "the column names") : NULL;
    if (list && list->children != inputs)
        job_reject(work, "there are %zu column names for %zu features", list->children, inputs);
    if (!list || !(columns.names = scratch_new(work, inputs, 1, sizeof *columns.names)))
        return columns;
    size_t column = 0;
    FOR_EACH_ENTRY(name, list) {
        if (name->type != BASIS_TEXT)
            job_reject(work, "the name of column %zu is not text", column);
        columns.names[column++] = name->text;
    }
    return columns;
}

static void count_name(job *work, column_names columns, size_t source, double uses, double *total) {
    if (!columns.names || source >= columns.count || uses == 0 || !job_ok(work))
        return;
    for (const char *at = columns.names[source]; *at; at++)
        *total += uses * ((unsigned char)*at < ' ' ? 6 : 1 + (*at == '"' || *at == '\\'));
    if (*total > MAX_NAME_TEXT)
        job_reject(work, "the text would spend more than %d MiB on column names; shorten them",
                   MAX_NAME_TEXT >> 20);
}

void count_tree_names(job *work, const tree_formula *formula, column_names columns, double *total) {
    double uses[TREE_MAX_NODES] = {0};
    uses[formula->count - 1] = 1;
    for (size_t i = formula->count; i-- > 0;) {
        const tree_node *node = &formula->nodes[i];
        if (node->op == TREE_VAR)
            count_name(work, columns, (size_t)node->feature, uses[i], total);
        if (node->left >= 0)
            uses[node->left] += uses[i];
        if (node->right >= 0)
            uses[node->right] += uses[i];
    }
}

void count_family_names(job *work, const family_formula *formula, column_names columns,
                        double *total) {
    for (const family_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        count_name(work, columns, term->a, 1, total);
        count_name(work, columns, term->b, !family_is_unary(term->op), total);
    }
}

/* An identifier that is neither a function nor the name of a term. */
static bool is_plain(const char *name) {
    static const char *const RESERVED[] = {"abs",  "sqrt", "log", "exp",   "sin",          "cos",
                                           "tanh", "min",  "max", "clamp", "protected_div"};
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++)
        if (strcmp(name, RESERVED[i]) == 0)
            return false;
    return strspn(name, LETTERS) > 0 && !name[strspn(name, LETTERS DIGITS)] &&
           !(name[0] == 't' && name[1] && !name[1 + strspn(name + 1, DIGITS)]);
}

static void write_source(writer *out, size_t source, column_names columns) {
    if (source >= columns.count)
        write_text(out, "t%zu", source - columns.count);
    else if (!columns.names)
        write_text(out, "x%zu", source);
    else if (is_plain(columns.names[source]))
        write_bytes(out, columns.names[source], strlen(columns.names[source]));
    else
        write_quoted(out, columns.names[source]);
}

static void write_number(writer *out, double value, int digits) {
    char text[40];
    snprintf(text, sizeof text, "%.*g", digits, value);
    /* The locale may have spelt the point otherwise. */
    size_t head = strspn(text, "-" DIGITS);
    if (text[head] && text[head] != 'e')
        write_text(out, "%.*s.%s", (int)head, text, strpbrk(text + head, DIGITS));
    else
        write_text(out, "%s", text);
}

static void write_node(writer *out, const tree_node *nodes, int32_t at, column_names columns) {
    const tree_node *node = &nodes[at];
    bool infix = node->op >= TREE_ADD && node->op <= TREE_DIV;
    if (node->op == TREE_CONST) {
        write_number(out, node->value, TREE_DIGITS);
    } else if (node->op == TREE_VAR) {
        write_source(out, (size_t)node->feature, columns);
    } else {
        write_text(out, "%s(",
                   infix                  ? ""
                   : node->op == TREE_NEG ? "-"
                                          : TREE_OPERATORS[node->op].name);
        write_node(out, nodes, node->left, columns);
        if (infix)
            write_text(out, " %c ", "+-*/"[node->op - TREE_ADD]);
        else if (node->right >= 0)
            write_text(out, ", ");
        if (node->right >= 0)
            write_node(out, nodes, node->right, columns);
        write_text(out, ")");
    }
}

void write_tree_text(writer *out, const tree_formula *formula, column_names columns) {
    write_node(out, formula->nodes, (int32_t)formula->count - 1, columns);
}

static void write_term(writer *out, const family_term *term, column_names columns) {
    /* A and B stand for the sources, P and Q for p0 and p1. */
    static const char *const PATTERNS[FAMILY_OP_COUNT] = {"(A+B)",
                                                          "(A-B)",
                                                          "(A*B)",
                                                          "protected_div(A,B)",
                                                          "sin(P*A+Q)",
                                                          "cos(P*A+Q)",
                                                          "tanh(P*A+Q)",
                                                          "log(abs(P*A+Q)+1e-6)",
                                                          "sqrt(abs(P*A+Q))",
                                                          "exp(clamp(P*A+Q,-6,6))"};
    for (const char *mark = PATTERNS[term->op]; *mark; mark++)
        if (*mark == 'A' || *mark == 'B')
            write_source(out, *mark == 'A' ? term->a : term->b, columns);
        else if (*mark == 'P' || *mark == 'Q')
            write_number(out, *mark == 'P' ? term->p0 : term->p1, FAMILY_DIGITS);
        else
            write_bytes(out, mark, 1);
}

void write_family_text(writer *out, const family_formula *formula, column_names columns) {
    bool nested = false;
    for (size_t t = 0; t < formula->count; t++)
        nested |= formula->terms[t].a >= columns.count || formula->terms[t].b >= columns.count;
    for (size_t t = 0; nested && t < formula->count; t++) {
        write_text(out, "t%zu = ", t);
        write_term(out, &formula->terms[t], columns);
        write_text(out, "; ");
    }
    write_number(out, formula->bias, FAMILY_DIGITS);
    for (size_t t = 0; t < formula->count; t++) {
        write_text(out, " + ");
        write_number(out, formula->terms[t].coefficient, FAMILY_DIGITS);
        write_text(out, "*");
        if (nested)
            write_text(out, "t%zu", t);
        else
            write_term(out, &formula->terms[t], columns);
    }
}
