/* Many laws are a monomial times a function of another monomial u. In logarithms,
 *
 *     log|y| = c + Σ p·log|x| + q·log|g(k·u)|,
 *
 * which is linear but for u and k, and in which no row outweighs the rest however many decades y
 * spans. First u's exponents are found by climbing, with a polynomial in log|u| for the unknown
 * last term. Then each familiar g is tried with k over all the decades in which it bends. */
#include <string.h>

#include "base/memory.h"
#include "symbolic/tree_search/moves.h"

enum { LEADING_COLUMNS = 10, LARGEST_EXPONENT = 4, DEGREE = 4, SIGNS = 2 };
enum { MOST_VECTORS = 1 + LEADING_COLUMNS + SIGNS * (DEGREE + 1) };
/* Values of k on the grid, and the halvings of its step around the best. */
enum { GRID_STEPS = 12, HALVINGS = 10 };

/* The grid reaches this far, in log k, beyond where any row has |k·u| = 1. */
static const double GRID_MARGIN = 2;
/* A vector with less of its square outside the others' span is rounding error. */
static const double LEAST_NEW_SHARE = 1e-10;

/* offset + function(shift + k·u), where PART_TERM stands for the identity. */
typedef struct bend {
    part_kind function;
    double offset, shift;
} bend;

static const bend BENDS[] = {
    {PART_TERM, 1, 0}, {PART_EXP, -1, 0}, {PART_EXP, 1, 0}, {PART_TANH, 0, 0}, {PART_LOG, 0, 1}};

typedef struct index_search {
    evaluator *evaluator;
    const sample *rows;
    size_t n;
    int count, columns[LEADING_COLUMNS];
    int rank; /* of the constant and the columns' logarithms, which stand first in the basis */
    double basis[MOST_VECTORS][SAMPLE_TILE], residual[SAMPLE_TILE];
    double logs[SAMPLE_TILE], u[SAMPLE_TILE]; /* log|u|, and u */
} index_search;

/* Makes vector `rank` orthonormal to those before it; false if nothing is left of it. */
static bool orthonormalise(index_search *c, int rank) {
    const kernels *math = c->evaluator->math;
    double *own = c->basis[rank], before = math->dot(own, own, c->n);
    for (int k = 0; k < rank; k++)
        math->add_scaled(own, -math->dot(own, c->basis[k], c->n), c->basis[k], c->n);
    double square = math->dot(own, own, c->n), scale = 1 / sqrt(square);
    for (size_t i = 0; i < c->n; i++)
        own[i] *= scale;
    c->evaluator->spent += (rank + 2) * (20 + 0.5 * (double)c->n);
    return square > LEAST_NEW_SHARE * before;
}

/* The squares of the residual that an orthonormal vector explains. */
static double gain_of(const index_search *c, int vector) {
    double overlap = c->evaluator->math->dot(c->basis[vector], c->residual, c->n);
    return overlap * overlap;
}

static const double *logs_of(const index_search *c, int column) {
    return c->rows->logs + column * c->rows->stride;
}

static void remove_power_law(index_search *c) {
    const kernels *math = c->evaluator->math;
    target_logs(c->rows, c->residual);
    for (int a = -1; a < c->count; a++) {
        double *own = c->basis[c->rank];
        for (size_t i = 0; i < c->n; i++)
            own[i] = a < 0 ? 1 : logs_of(c, c->columns[a])[i];
        if (!orthonormalise(c, c->rank))
            continue;
        math->add_scaled(c->residual, -math->dot(own, c->residual, c->n), own, c->n);
        c->rank++;
    }
}

/* Leaves only the sign in u. */
static void take_index(index_search *c, const power_product *m) {
    for (size_t i = 0; i < c->n; i++)
        c->logs[i] = 0, c->u[i] = 1;
    for (int a = 0; a < c->count; a++) {
        int j = c->columns[a];
        c->evaluator->math->add_scaled(c->logs, m->exponents[j], logs_of(c, j), c->n);
        for (size_t i = 0; i < c->n && (int)m->exponents[j] % 2; i++)
            c->u[i] *= copysign(1, c->rows->x[j * c->rows->stride + (int)i]);
    }
    c->evaluator->spent += c->count * (double)c->n;
}

/* Each sign of u has a polynomial of its own. */
static double index_gain(index_search *c, const power_product *m) {
    take_index(c, m);
    double gain = 0;
    int rank = c->rank;
    for (int sign = -1; sign <= 1; sign += 2) {
        double power[SAMPLE_TILE], rows = 0;
        for (size_t i = 0; i < c->n; i++)
            rows += power[i] = c->u[i] == sign;
        for (int degree = 0; degree <= DEGREE && rows > 0; degree++) {
            memcpy(c->basis[rank], power, c->n * sizeof *power);
            if (orthonormalise(c, rank))
                gain += gain_of(c, rank++);
            for (size_t i = 0; i < c->n; i++)
                power[i] *= c->logs[i];
        }
    }
    return gain;
}

static power_product climb_to_index(index_search *c) {
    power_product best = {{0}};
    best.exponents[c->columns[draw_below(c->evaluator, c->count)]] = 1;
    best.exponents[c->columns[draw_below(c->evaluator, c->count)]] =
        draw_coin(c->evaluator) ? 1 : -1;
    for (double most = index_gain(c, &best), before = -1; most > before * (1 + 1e-9);) {
        power_product from = best;
        before = most;
        for (int move = 0; move < 2 * c->count; move++) {
            power_product next = from;
            double exponent = next.exponents[c->columns[move / 2]] += move % 2 ? 1 : -1;
            double gain = fabs(exponent) > LARGEST_EXPONENT ? 0 : index_gain(c, &next);
            if (gain > most * (1 + 1e-9))
                most = gain, best = next;
        }
    }
    return best;
}

static double log_of_bend(bend shape, double argument) {
    /* Beyond this, the offset is lost in the exponential, which might overflow. */
    if (shape.function == PART_EXP && argument > 40)
        return argument;
    argument += shape.shift;
    double value = shape.function == PART_EXP    ? expm1(argument) + (1 + shape.offset)
                   : shape.function == PART_TANH ? tanh(argument)
                   : shape.function == PART_LOG  ? log(argument)
                                                 : argument + shape.offset;
    return log(fabs(value));
}

typedef struct trial {
    bend shape;
    double k, gain;
} trial;

static void try_bend(index_search *c, bend shape, double k, trial *best) {
    for (size_t i = 0; i < c->n; i++)
        c->basis[c->rank][i] = log_of_bend(shape, k * c->u[i]);
    c->evaluator->spent += 20 * (double)c->n;
    double gain = orthonormalise(c, c->rank) ? gain_of(c, c->rank) : 0;
    if (gain > best->gain)
        *best = (trial){shape, k, gain};
}

static trial best_scale(index_search *c, bend shape, double least, double step) {
    trial best = {0};
    for (int at = 0; at <= GRID_STEPS; at++)
        for (int sign = -1; sign <= 1; sign += 2)
            try_bend(c, shape, sign * exp(least + at * step), &best);
    for (int halving = 0; halving < HALVINGS && best.gain > 0; halving++) {
        double centre = best.k;
        step /= 2;
        try_bend(c, shape, centre * exp(step), &best);
        try_bend(c, shape, centre * exp(-step), &best);
    }
    return best;
}

static trial best_bend(index_search *c) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < c->n; i++) {
        low = fmin(low, c->logs[i]), high = fmax(high, c->logs[i]);
        c->u[i] *= exp(c->logs[i]);
    }
    trial best = {0};
    for (const bend *shape = BENDS; shape < BENDS + COUNT_OF(BENDS); shape++) {
        if (!allows_part(&c->evaluator->data->facts, shape->function, 1))
            continue;
        trial own =
            best_scale(c, *shape, -high - GRID_MARGIN, (high - low + 2 * GRID_MARGIN) / GRID_STEPS);
        best = own.gain > best.gain ? own : best;
    }
    return best;
}

static void write_law(index_search *c, const power_product *m, trial found, expression *s) {
    evaluator *ev = c->evaluator;
    const double *vectors[2 + LEADING_COLUMNS] = {c->basis[0], c->logs};
    double exponents[2 + LEADING_COLUMNS];
    for (size_t i = 0; i < c->n; i++)
        c->logs[i] = log_of_bend(found.shape, found.k * c->u[i]);
    for (int a = 0; a < c->count; a++)
        vectors[2 + a] = logs_of(c, c->columns[a]);
    target_logs(c->rows, c->residual);
    least_squares(ev, vectors, 2 + c->count, c->residual, (int)c->n, exponents);

    expression_clear(s);
    int term = expression_add(s, 0, PART_TERM, exp(exponents[0] * c->basis[0][0]));
    for (int a = 0; a < c->count; a++) {
        double parts = set_has(ev->data->facts.positive, c->columns[a]) ? 2 : 1;
        expression_add_column(s, term, c->columns[a], round(parts * exponents[2 + a]) / parts);
    }
    int sum = expression_add(s, term, PART_POWER, round(2 * exponents[1]) / 2);
    expression_add(s, sum, PART_TERM, found.shape.offset);
    if (found.shape.function != PART_TERM)
        sum = expression_add(s, expression_add(s, sum, PART_TERM, 1), found.shape.function, 1);
    expression_add(s, sum, PART_TERM, found.shape.shift);
    add_power_product(ev, s, sum, found.k, m, 1);
    expression_simplify(s, ev->data->facts.positive);
}

static bool search_index(index_search *c, expression *s) {
    static const double POWERS[] = {1, 1, -1, -1, 2, -2};
    const table_facts *facts = &c->evaluator->data->facts;
    for (int j = 0; j < facts->count && c->count < LEADING_COLUMNS; j++)
        if (set_has(facts->nonzero, j))
            c->columns[c->count++] = j;
    if (c->count == 0 || (int)c->n <= 2 * (c->count + DEGREE))
        return false;
    remove_power_law(c);
    power_product m = climb_to_index(c);
    /* The polynomial cannot tell u from its powers. */
    double power = DRAW_FROM(c->evaluator, POWERS);
    for (int a = 0; a < c->count; a++)
        m.exponents[c->columns[a]] *= power;
    take_index(c, &m);
    trial found = best_bend(c);
    if (found.gain > 0)
        write_law(c, &m, found, s);
    return found.gain > 0;
}

bool start_single_index(evaluator *ev, const sample *rows, expression *s) {
    scratch_mark mark = scratch_top(ev->work);
    index_search *c = scratch_new(ev->work, 1, 1, sizeof *c);
    if (c)
        c->evaluator = ev, c->rows = rows, c->n = (size_t)rows->rows;
    bool found = c && search_index(c, s);
    scratch_release(ev->work, mark);
    return found;
}
