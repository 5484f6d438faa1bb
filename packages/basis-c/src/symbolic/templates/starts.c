#include "symbolic/templates/starts.h"

#include <string.h>

#include "base/memory.h"
#include "symbolic/problem/losses.h"

enum { SWEEPS = 30 };

/* The range of sizes wished for an argument; a wave's goes up to a radian a row. */
static const double LEAST_ARGUMENT = 0.3, LARGEST_ARGUMENT = 20;
/* The range of the noise on a log size: from the position of a narrow peak to two decades. */
static const double LEAST_NOISE = 0.05, MOST_NOISE = 4;
/* Most constants are written so that they are positive. */
static const double NEGATIVE_CHANCE = 0.25;
static const double LARGEST_EXPONENT = 3;
/* The chance that a constant beside a column is taken for a position, and its distance from the
 * chosen row, as a share of the typical row's. */
static const double POSITION_CHANCE = 0.5, POSITION_JITTER = 0.05;

/* A form has a coefficient per node, of which only fitted constants' are used, and then an offset.
 */
typedef struct balance {
    size_t width, count;
    double *forms, *equations; /* each equation is a form that should be 0 */
    double known[TREE_MAX_NODES];
    bool of_columns_alone[TREE_MAX_NODES]; /* it reads a column, and no fitted constant */
} balance;

static double log_uniform(random_stream *stream, double low, double high) {
    return log(low) + random_uniform(stream) * log(high / low);
}

static double mean_log_size(const double *values, size_t count) {
    double total = 0, used = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0)
            total += log(fabs(values[i])), used++;
    return used > 0 ? total / used : 0;
}

static void combine(double *form, size_t width, double a, const double *first, double b,
                    const double *second) {
    for (size_t k = 0; k < width; k++)
        form[k] = a * first[k] + b * second[k];
}

static void wish(balance *b, const double *form, const double *other, double size) {
    double *equation = b->equations + b->count++ * b->width;
    combine(equation, b->width, 1, form, other ? -1 : 0, other ? other : form);
    equation[b->width - 1] -= size;
}

/* An exponent that reads no column is drawn first, and is then known like a number. `known` gets
 * each node's value, which is NAN if it reads a column. */
static void draw_exponents(tree_formula *formula, bool *open, double *known,
                           random_stream *stream) {
    bool varies[TREE_MAX_NODES], in_exponent[TREE_MAX_NODES] = {0};
    for (size_t n = 0; n < formula->count; n++) {
        const tree_node *node = &formula->nodes[n];
        varies[n] = node->op == TREE_VAR || (node->left >= 0 && varies[node->left]) ||
                    (node->right >= 0 && varies[node->right]);
    }
    for (size_t n = formula->count; n-- > 0;) {
        tree_node *node = &formula->nodes[n];
        if (node->left >= 0)
            in_exponent[node->left] |= in_exponent[n];
        if (node->right >= 0)
            in_exponent[node->right] |=
                in_exponent[n] || (node->op == TREE_POW && !varies[node->right]);
        if (in_exponent[n] && open[n])
            node->value = LARGEST_EXPONENT * (2 * random_uniform(stream) - 1), open[n] = false;
    }
    tree_constant_values(formula, known);
}

/* In x − c, c may be a position among the rows, such as a peak's, which no size would hit. It then
 * takes a random row's x, and the difference has a size of its own. False if it is not drawn so. */
static bool draw_position(job *work, const sym_problem *problem, tree_formula *formula, size_t n,
                          balance *b, bool *open, random_stream *stream) {
    const tree_node *node = &formula->nodes[n];
    if (node->op != TREE_ADD && node->op != TREE_SUB)
        return false;
    int constant = open[node->left] ? node->left : node->right,
        other = node->left + node->right - constant;
    if (!open[constant] || !b->of_columns_alone[other] || random_uniform(stream) >= POSITION_CHANCE)
        return false;
    tree_formula operand = *formula;
    operand.count = (size_t)other + 1;
    double *values = tree_values(work, problem, &operand);
    size_t rows = problem->train_rows;
    double position = values ? values[(size_t)(random_uniform(stream) * (double)rows)] : NAN;
    if (!isfinite(position))
        return false;
    /* It stays off the row itself, where a quotient would have its pole. */
    for (size_t i = 0; i < rows; i++)
        values[i] -= position;
    double size = mean_log_size(values, rows);
    position += POSITION_JITTER * exp(size) * random_normal(stream);
    if (!isfinite(position))
        return false;
    formula->nodes[constant].value = node->op == TREE_SUB ? position : -position;
    open[constant] = false;
    b->forms[n * b->width + b->width - 1] = size;
    return true;
}

static void add_power(balance *b, const tree_node *node, double *own) {
    const double *base = b->forms + (size_t)node->left * b->width;
    if (isfinite(b->known[node->right])) {
        combine(own, b->width, b->known[node->right], base, 0, base);
        return;
    }
    wish(b, base, NULL, 0);
    wish(b, b->forms + (size_t)node->right * b->width, NULL, 0);
}

static void add_node(balance *b, const sym_problem *problem, const tree_formula *formula, size_t n,
                     bool open, random_stream *stream) {
    const tree_node *node = &formula->nodes[n];
    size_t width = b->width;
    double *own = b->forms + n * width;
    const double *first = node->left < 0 ? NULL : b->forms + (size_t)node->left * width;
    const double *second = node->right < 0 ? first : b->forms + (size_t)node->right * width;
    switch (node->op) {
    case TREE_CONST:
        own[open ? n : width - 1] = open ? 1 : mean_log_size(&node->value, 1);
        break;
    case TREE_VAR:
        own[width - 1] = mean_log_size(problem->columns + (size_t)node->feature * problem->rows,
                                       problem->train_rows);
        break;
    case TREE_MUL:
    case TREE_DIV:
        combine(own, width, 1, first, node->op == TREE_MUL ? 1 : -1, second);
        break;
    case TREE_LEVEL:
        combine(own, width, 1, second, 0, second);
        break;
    case TREE_NEG:
    case TREE_ABS:
    case TREE_SQRT:
        combine(own, width, node->op == TREE_SQRT ? 0.5 : 1, first, 0, first);
        break;
    case TREE_POW:
        add_power(b, node, own);
        break;
    case TREE_SIN:
    case TREE_COS:
        wish(b, first, NULL, log_uniform(stream, 1, (double)problem->train_rows + 1));
        break;
    case TREE_TAN:
        wish(b, first, NULL, log_uniform(stream, LEAST_ARGUMENT, PI));
        break;
    case TREE_LOG:
    case TREE_LOG10:
    case TREE_EXP:
    case TREE_ATAN:
    case TREE_ERF:
    case TREE_TANH:
        wish(b, first, NULL, log_uniform(stream, LEAST_ARGUMENT, LARGEST_ARGUMENT));
        break;
    default:
        wish(b, first, second, 0);
        combine(own, width, 0.5, first, 0.5, second);
    }
}

static void solve(const balance *b, double *logs) {
    for (size_t step = 0; step < SWEEPS * b->count; step++) {
        const double *equation = b->equations + step % b->count * b->width;
        double excess = equation[b->width - 1], square = 0;
        for (size_t k = 0; k + 1 < b->width; k++)
            excess += equation[k] * logs[k], square += equation[k] * equation[k];
        for (size_t k = 0; k + 1 < b->width && square > 0; k++)
            logs[k] -= equation[k] * excess / square;
    }
}

void draw_constants(job *work, const sym_problem *problem, tree_formula *formula,
                    random_stream *stream) {
    scratch_mark mark = scratch_top(work);
    size_t width = formula->count + 1;
    balance b = {width, .forms = scratch_doubles(work, formula->count, width),
                 .equations = scratch_doubles(work, 2 * width, width)};
    if (!job_ok(work))
        return;
    bool open[TREE_MAX_NODES];
    double logs[TREE_MAX_NODES] = {0};
    memcpy(open, formula->fitted, sizeof open);
    draw_exponents(formula, open, b.known, stream);
    bool reads_fitted[TREE_MAX_NODES], is_position[TREE_MAX_NODES];
    for (size_t n = 0; n < formula->count; n++) {
        const tree_node *node = &formula->nodes[n];
        reads_fitted[n] = formula->fitted[n] || (node->left >= 0 && reads_fitted[node->left]) ||
                          (node->right >= 0 && reads_fitted[node->right]);
        b.of_columns_alone[n] = !reads_fitted[n] && isnan(b.known[n]);
        is_position[n] = draw_position(work, problem, formula, n, &b, open, stream);
    }
    for (size_t n = 0; n < formula->count; n++)
        if (!is_position[n])
            add_node(&b, problem, formula, n, open[n], stream);
    wish(&b, b.forms + (formula->count - 1) * width, NULL,
         problem->logistic ? 0 : mean_log_size(problem->targets, problem->train_rows));
    solve(&b, logs);
    for (size_t n = 0; n < formula->count; n++) {
        if (!open[n])
            continue;
        double noise = exp(log_uniform(stream, LEAST_NOISE, MOST_NOISE));
        double size = exp(fmax(fmin(logs[n] + noise * random_normal(stream), 700), -700));
        formula->nodes[n].value = random_uniform(stream) < NEGATIVE_CHANCE ? -size : size;
    }
    scratch_release(work, mark);
}
