/* By recursive descent:
 *
 *     sum     = product {("+" | "-") product}
 *     product = signed {("*" | "/") signed}
 *     signed  = ("+" | "-") signed | operand [("^" | "**") signed]
 *     operand = number | name | "quoted column" | name "[" column "]"
 *             | name "(" sum {"," sum} ")" | "(" sum ")"
 */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"
#include "symbolic/templates/misspelling.h"
#include "symbolic/templates/template.h"

/* Powers up to the last are written as products, which SYM1 can hold. */
enum { MAX_DEPTH = 64, LARGEST_PRODUCT_POWER = 4 };

typedef struct parser {
    job *work;
    const char *text, *at;
    column_names columns;
    formula_template *parsed;
    char *name; /* the one last read */
    char unknown_names[MAX_UNKNOWNS][CONSTANT_NAME_SIZE];
    const char *first_uses[MAX_NAMED_CONSTANTS];
    bool *is_read; /* per column */
    int depth;
    bool in_unknown, reads_column;
} parser;

/* Returns 0, which stands in for a node until the parse ends. */
static int fail_at(parser *p, const char *place, const char *fault) {
    size_t character = 1;
    for (const char *byte = p->text; byte < place; byte++)
        character += (*byte & 0xC0) != 0x80;
    job_reject(p->work, "template: %s, at character %zu (%s)", fault, character,
               *place ? phrase_quoted(place, "'").text : "the end");
    return 0;
}

static int add_node(parser *p, int op, int left, int right, int feature, double value) {
    formula_template *parsed = p->parsed;
    if (parsed->count == TREE_MAX_NODES)
        return fail_at(p, p->at, "the formula has more than 255 nodes");
    parsed->nodes[parsed->count] = (tree_node){op, left, right, feature, value};
    return (int)parsed->count++;
}

static int add_operator(parser *p, int op, int left, int right) {
    return add_node(p, op, left, right, -1, 0);
}

static void skip_spaces(parser *p) {
    p->at += strspn(p->at, " \t\r\n");
}

static bool take(parser *p, const char *token) {
    skip_spaces(p);
    bool found = job_ok(p->work) && strncmp(p->at, token, strlen(token)) == 0;
    p->at += found ? strlen(token) : 0;
    return found;
}

/* Beyond ASCII, all but the blocks with signs such as ×, − and ², which must not pass for part of a
 * constant's name. Subscripts and µ are letters. */
static bool is_letter(const char *text) {
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] == 0xC2)
        return byte[1] == 0xB5;
    if (byte[0] == 0xC3)
        return byte[1] != 0x97 && byte[1] != 0xB7;
    if (byte[0] == 0xE2)
        return byte[1] == 0x82;
    return byte[0] >= 0x80 || (byte[0] && strchr(LETTERS, byte[0]));
}

static void read_name(parser *p) {
    size_t length = 0;
    while (is_letter(p->at) || (*p->at && strchr(DIGITS ".", *p->at)))
        p->name[length++] = *p->at++;
    p->name[length] = 0;
}

/* As a formula's text quotes it. */
static bool read_quoted(parser *p) {
    size_t length = 0;
    static const char HEX[] = DIGITS "abcdef";
    for (; *p->at != '"'; p->at++) {
        if (!*p->at)
            return false;
        if (*p->at == '\\' && (p->at[1] == '"' || p->at[1] == '\\')) {
            p->name[length++] = *++p->at;
        } else if (strncmp(p->at, "\\u00", 4) == 0 && strspn(p->at + 4, "01") &&
                   strspn(p->at + 5, HEX)) {
            p->name[length++] = (char)(16 * (p->at[4] - '0') + (strchr(HEX, p->at[5]) - HEX));
            p->at += 5;
        } else {
            p->name[length++] = *p->at;
        }
    }
    p->at++;
    p->name[length] = 0;
    return true;
}

/* −1 if no column has the name. */
static int find_column(parser *p, const char *start) {
    int found = -1;
    for (size_t j = 0; j < p->columns.count; j++) {
        phrase spare;
        if (strcmp(column_name(p->columns, j, &spare), p->name) != 0)
            continue;
        if (found >= 0)
            return fail_at(p, start, "several columns have this name");
        found = (int)j;
        p->reads_column = p->is_read[j] = true;
    }
    return found;
}

/* What follows a constant's name: a column in square brackets, or nothing. */
static level_list parse_levels(parser *p) {
    if (!take(p, "["))
        return (level_list){0};
    skip_spaces(p);
    const char *start = p->at;
    if (!take(p, "\""))
        read_name(p);
    else if (!read_quoted(p))
        fail_at(p, start, "the quote is not closed");
    int column = job_ok(p->work) ? find_column(p, start) : 0;
    if (column < 0)
        fail_at(p, start, "expected the name of a column");
    if (!take(p, "]"))
        fail_at(p, p->at, "expected ']'");
    return (level_list){1, (size_t)column, 0};
}

static int add_constant(parser *p, const char *start) {
    constant_names *known = &p->parsed->constants;
    size_t place = 0;
    while (place < known->count && strcmp(known->names[place], p->name) != 0)
        place++;
    bool numbered = !p->columns.names && p->name[0] == 'x' && p->name[1] &&
                    !p->name[1 + strspn(p->name + 1, DIGITS)];
    if (numbered || strchr(p->name, '.'))
        return fail_at(p, start, "no column has this name");
    if (strlen(p->name) >= CONSTANT_NAME_SIZE)
        return fail_at(p, start, "a constant's name has more than 63 bytes");
    if (place == MAX_NAMED_CONSTANTS)
        return fail_at(p, start, "there are more than 32 constants");
    strcpy(known->names[place], p->name);
    level_list levels = parse_levels(p), *earlier = &known->levels[place];
    if (place == known->count) {
        p->first_uses[known->count++] = start;
        *earlier = levels;
    } else if (earlier->count != levels.count || earlier->column != levels.column) {
        return fail_at(p, start, "a constant must have the same column in [] at each use");
    }
    return add_node(p, TEMPLATE_CONSTANT, -1, -1, (int)place, 0);
}

/* −1 if it is none of a tree's. */
static int function_named(const char *name) {
    for (int op = TREE_ABS; op < TREE_OP_COUNT; op++)
        if (strcmp(name, TREE_OPERATORS[op].name) == 0)
            return op;
    return -1;
}

/* A function that trees lack, or a slip for one that they have, is not meant to be searched for. */
static bool is_missing_function(const char *name) {
    static const char *const NAMES[] = {"ln",   "log2",   "log10",  "log1p",  "expm1", "tan",
                                        "cot",  "sinh",   "cosh",   "asin",   "acos",  "atan",
                                        "erf",  "arcsin", "arccos", "arctan", "sign",  "square",
                                        "cube", "floor",  "cbrt"};
    size_t length;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (name_distance(name, NAMES[i], &length) == 0)
            return true;
    /* A slip is not suspected in the rest, since erf is one letter from such names as err. */
    for (int op = TREE_ABS; op < TREE_SEARCHED_OPS; op++)
        if (name_distance(name, TREE_OPERATORS[op].name, &length) <= 1)
            return true;
    return false;
}

static int parse_sum(parser *p);

static size_t parse_arguments(parser *p, int *arguments) {
    size_t count = 0;
    do {
        if (count == MAX_ARGUMENTS)
            return (size_t)fail_at(p, p->at, "a function has more than 32 arguments");
        arguments[count++] = parse_sum(p);
    } while (take(p, ","));
    if (!take(p, ")"))
        fail_at(p, p->at, "expected ',' or ')'");
    return count;
}

static int parse_unknown(parser *p, const char *start) {
    size_t which = p->parsed->unknown_count;
    if (find_column(p, start) >= 0)
        return fail_at(p, start, "a column is not a function; write * for a product");
    if (is_missing_function(p->name) || strchr(p->name, '.'))
        return fail_at(p, start,
                       "the functions are abs, sqrt, log, log10, exp, sin, cos, tan, atan, tanh, "
                       "erf, min, max and pow");
    if (p->in_unknown)
        return fail_at(p, start, "an unknown function cannot be the argument of another");
    if (which == MAX_UNKNOWNS)
        return fail_at(p, start, "there are more than 4 unknown functions");
    snprintf(p->unknown_names[which], CONSTANT_NAME_SIZE, "%s", p->name);
    for (size_t other = 0; other < which; other++)
        if (strcmp(p->unknown_names[other], p->unknown_names[which]) == 0)
            return fail_at(p, start, "an unknown function can be used only once");
    unknown_function *function = &p->parsed->unknowns[p->parsed->unknown_count++];
    p->in_unknown = true;
    function->count = parse_arguments(p, function->arguments);
    p->in_unknown = false;
    return add_node(p, TEMPLATE_UNKNOWN, -1, -1, (int)which, 0);
}

static int add_power(parser *p, int base, int exponent) {
    tree_node power = p->parsed->nodes[exponent];
    if (!job_ok(p->work) || power.op != TREE_CONST || power.value != floor(power.value) ||
        power.value < 2 || power.value > (double)LARGEST_PRODUCT_POWER)
        return add_operator(p, TREE_POW, base, exponent);
    int product = base;
    for (int k = 1; k < power.value; k++)
        product = add_operator(p, TREE_MUL, product, base);
    return product;
}

static int parse_call(parser *p, const char *start) {
    int op = function_named(p->name), arguments[MAX_ARGUMENTS];
    if (op < 0)
        return parse_unknown(p, start);
    bool binary = TREE_OPERATORS[op].arity == 2;
    if (parse_arguments(p, arguments) != 1u + binary)
        return fail_at(p, start,
                       binary ? "this function takes two arguments"
                              : "this function takes one argument");
    return op == TREE_POW ? add_power(p, arguments[0], arguments[1])
                          : add_operator(p, op, arguments[0], binary ? arguments[1] : -1);
}

static int parse_name(parser *p) {
    const char *start = p->at;
    bool quoted = take(p, "\"");
    if (!quoted)
        read_name(p);
    else if (!read_quoted(p))
        return fail_at(p, start, "the quote is not closed");
    if (!quoted && take(p, "("))
        return parse_call(p, start);
    int column = find_column(p, start);
    if (column >= 0 && take(p, "["))
        return fail_at(p, start, "only a constant takes [], and this is a column");
    if (column >= 0)
        return add_node(p, TREE_VAR, -1, -1, column, 0);
    if (quoted)
        return fail_at(p, start, "no column has this name");
    /* Released templates may have a constant with the name of a later function. */
    int op = function_named(p->name);
    if (op >= 0 && op < TREE_SEARCHED_OPS)
        return fail_at(p, start, "a function needs its argument in brackets");
    if (strcmp(p->name, "pi") == 0 || strcmp(p->name, "\xCF\x80") == 0)
        return add_node(p, TREE_CONST, -1, -1, -1, PI);
    return add_constant(p, start);
}

static int parse_operand(parser *p) {
    if (take(p, "(")) {
        int inside = parse_sum(p);
        return take(p, ")") ? inside : fail_at(p, p->at, "expected an operator or ')'");
    }
    double value;
    size_t length = read_number(p->at, &value);
    if (length && !isfinite(value))
        return fail_at(p, p->at, "the number is too large");
    p->at += length;
    if (length)
        return add_node(p, TREE_CONST, -1, -1, -1, value);
    return is_letter(p->at) || *p->at == '"'
               ? parse_name(p)
               : fail_at(p, p->at, "expected a number, a name or '('");
}

static int parse_signed(parser *p) {
    if (!job_ok(p->work) || p->depth == MAX_DEPTH)
        return fail_at(p, p->at, "the formula is nested more than 64 deep");
    p->depth++;
    int node;
    if (take(p, "-")) {
        node = parse_signed(p);
        if (p->parsed->nodes[node].op == TREE_CONST)
            p->parsed->nodes[node].value = 0 - p->parsed->nodes[node].value;
        else
            node = add_operator(p, TREE_NEG, node, -1);
    } else if (take(p, "+")) {
        node = parse_signed(p);
    } else {
        node = parse_operand(p);
        if (take(p, "^") || take(p, "**"))
            node = add_power(p, node, parse_signed(p));
    }
    p->depth--;
    return node;
}

static int parse_product(parser *p) {
    int node = parse_signed(p);
    for (bool times; (times = take(p, "*")) || take(p, "/");)
        node = add_operator(p, times ? TREE_MUL : TREE_DIV, node, parse_signed(p));
    return node;
}

static int parse_sum(parser *p) {
    int node = parse_product(p);
    for (bool plus; (plus = take(p, "+")) || take(p, "-");)
        node = add_operator(p, plus ? TREE_ADD : TREE_SUB, node, parse_product(p));
    return node;
}

static void check_spelling(parser *p) {
    const constant_names *constants = &p->parsed->constants;
    for (size_t i = 0; i < constants->count; i++)
        for (size_t j = 0; j < p->columns.count && job_ok(p->work); j++) {
            phrase spare, fault;
            const char *column = column_name(p->columns, j, &spare);
            if (!may_be_misspelt(constants->names[i], column, p->is_read[j]))
                continue;
            snprintf(fault.text, sizeof fault.text,
                     "this name is too like the column %.80s; write that, or rename the constant",
                     phrase_quoted(column, "'").text);
            fail_at(p, p->first_uses[i], fault.text);
        }
}

static void check_columns(parser *p) {
    const formula_template *parsed = p->parsed;
    if (!p->reads_column)
        job_reject(p->work, "template: it reads no column of X%s",
                   p->columns.names ? "" : ", whose columns have no names and so are x0, x1, ...");
    for (const tree_node *node = parsed->nodes; node < parsed->nodes + parsed->count; node++) {
        size_t constant = constant_by_column(&parsed->constants, (size_t)node->feature);
        if (node->op == TREE_VAR && constant < parsed->constants.count)
            fail_at(p, p->first_uses[constant],
                    "the column in [] is also used as a number; give X a copy of it for that");
    }
}

void template_mark_numbers(const formula_template *parsed, bool *is_number) {
    for (const tree_node *node = parsed->nodes; node < parsed->nodes + parsed->count; node++)
        if (node->op == TREE_VAR)
            is_number[node->feature] = true;
}

bool template_check_size(job *work, const formula_template *parsed) {
    template_filling *filling = scratch_new(work, 1, 1, sizeof *filling);
    filled_template *filled = scratch_new(work, 1, 1, sizeof *filled);
    if (!filled)
        return false;
    filling_start(filling);
    size_t nodes = constant_first_node(&parsed->constants, parsed->constants.count);
    if (nodes <= TREE_MAX_NODES && template_fill(parsed, filling, 0, -1, filled))
        return true;
    return job_reject(work,
                      "template: the formula has more than %d nodes, or %d when written out%s",
                      TREE_MAX_NODES, TREE_MAX_WRITTEN,
                      nodes > parsed->constants.count ? "; each level's constant is a node" : "");
}

bool template_parse(job *work, const char *text, column_names columns, formula_template *parsed) {
    if (strlen(text) > MAX_TEMPLATE_BYTES)
        return job_reject(work, "template must have at most %d bytes; got %zu", MAX_TEMPLATE_BYTES,
                          strlen(text));
    scratch_mark mark = scratch_top(work);
    parser p = {work,    text,   text,
                columns, parsed, .name = scratch_new(work, strlen(text) + 1, 1, 1)};
    *parsed = (formula_template){0};
    p.is_read = scratch_new(work, columns.count, 1, sizeof *p.is_read);
    if (job_ok(work))
        parse_sum(&p);
    skip_spaces(&p);
    if (*p.at)
        fail_at(&p, p.at, *p.at == ')' ? "this bracket was never opened" : "expected an operator");
    check_spelling(&p);
    check_columns(&p);
    template_check_size(work, parsed);
    scratch_release(work, mark);
    return job_ok(work);
}
