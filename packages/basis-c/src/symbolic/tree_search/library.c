#include "symbolic/tree_search/library.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sizes.h"

/* The leading columns whose combinations go inside functions. */
enum { PAIRED_COLUMNS = 6 };

typedef struct enumeration {
    evaluator *evaluator;
    library *atoms;
    const sample *rows;
    const table_facts *facts;
    column_set divisors;
} enumeration;

static void times_monomial(expression *s, int term, monomial m) {
    for (int i = 0; i < MAX_DEGREE && m.columns[i]; i++)
        expression_add_column(s, term, abs(m.columns[i]) - 1, m.columns[i] > 0 ? 1 : -1);
}

void expression_times_atom(expression *s, int term, const atom *a) {
    times_monomial(s, term, a->front);
    if (a->function == PART_TERM)
        return;
    int factor = expression_add(s, term, a->function, a->function == PART_POWER ? 0.5 : 1);
    times_monomial(s, expression_add(s, factor, PART_TERM, a->a), a->first);
    times_monomial(s, expression_add(s, factor, PART_TERM, a->b), a->second);
    expression_add(s, factor, PART_TERM, a->offset);
    expression_freeze(s, factor, true);
}

static const double *atom_tile(evaluator *ev, const sample *rows, const atom *a, int first) {
    expression s;
    expression_clear(&s);
    expression_times_atom(&s, expression_add(&s, 0, PART_TERM, 1), a);
    expression_pack(&s);
    return evaluate_tile(ev, rows, &s, first);
}

static void append(enumeration *e, atom a) {
    bool allowed = a.function == PART_TERM || allows_part(e->facts, a.function, 0.5);
    if (allowed && e->atoms->count < e->atoms->capacity)
        e->atoms->atoms[e->atoms->count++] = a;
}

static span span_since(const enumeration *e, int first) {
    return (span){first, e->atoms->count - first};
}

static monomial column_alone(int column) {
    return (monomial){{(int8_t)(column + 1)}};
}

/* Extends m by `left` more entries, none before the last one. False once past the limit. */
static bool extend(enumeration *e, monomial m, int used, int left, int columns, bool needs_divisor,
                   bool may_divide, int limit) {
    if (left == 0 && !needs_divisor)
        append(e, (atom){.front = m});
    int last = used ? m.columns[used - 1] : 0;
    for (int j = last ? abs(last) : 1; left > 0 && j <= columns; j++)
        for (int entry = j; entry >= -j; entry -= 2 * j) {
            if (entry == -last || (entry < 0 && !(may_divide && set_has(e->divisors, j - 1))))
                continue;
            m.columns[used] = (int8_t)entry;
            if (!extend(e, m, used + 1, left - 1, columns, needs_divisor && entry > 0, may_divide,
                        limit))
                return false;
        }
    return e->atoms->count <= limit;
}

/* All of a degree, over as many leading columns as the quota allows. */
static span list_monomials(enumeration *e, int degree, bool ratios, int quota) {
    int first = e->atoms->count,
        columns = degree > 3 && e->facts->count > 10 ? 10 : e->facts->count;
    while (!extend(e, (monomial){{0}}, 0, degree, columns--, ratios, ratios, first + quota))
        e->atoms->count = first;
    return span_since(e, first);
}

/* What turns the search's value of a monomial into the caller's. */
static double natural_scale(const enumeration *e, monomial m) {
    double scale = 1;
    for (int i = 0; i < MAX_DEGREE && m.columns[i]; i++)
        scale *= pow(e->facts->columns[abs(m.columns[i]) - 1].scale, m.columns[i] > 0 ? 1 : -1);
    return scale;
}

static void list_column_functions(enumeration *e, int j) {
    const column_facts *column = &e->facts->columns[j];
    monomial x = column_alone(j);
    if (set_has(e->facts->positive, j)) {
        append(e, (atom){PART_LOG, .first = x, .a = 1});
        append(e, (atom){PART_POWER, .first = x, .a = 1});
    } else if (column->low >= 0) {
        append(e, (atom){PART_LOG, .first = x, .a = 1, .offset = 0.2});
    }
    for (int k = -1; k <= 1; k++) {
        double knot = column->mean + 0.8 * k * column->spread, steepness = 2 / column->spread;
        append(e, (atom){PART_TANH, .first = x, .a = steepness, .offset = -steepness * knot});
        append(e, (atom){PART_ABS, .first = x, .a = 1, .offset = -knot});
        double rate = 3 * k / (column->high - column->low);
        if (k)
            append(e, (atom){PART_EXP, .first = x, .a = rate, .offset = -rate * column->mean});
    }
}

static void append_wave(enumeration *e, atom wave) {
    wave.function = PART_SIN;
    append(e, wave);
    wave.function = PART_COS;
    append(e, wave);
}

/* Steps of 0.8 radians per spread leave no frequency without a well-correlated neighbour. */
static void list_frequencies(enumeration *e, atom wave, int steps) {
    wave.function = PART_ABS;
    atom_tile(e->evaluator, e->rows, &wave, 0);
    const double *argument = e->evaluator->inner[2];
    double mean = 0, variance = 0;
    for (int i = 0; i < e->rows->tile; i++)
        mean += argument[i] / e->rows->tile;
    for (int i = 0; i < e->rows->tile; i++)
        variance += (argument[i] - mean) * (argument[i] - mean) / e->rows->tile;
    for (int step = 1; step <= steps && variance > 1e-12; step++) {
        atom scaled = wave;
        scaled.a *= 0.8 * step / sqrt(variance);
        scaled.b *= 0.8 * step / sqrt(variance);
        append_wave(e, scaled);
    }
}

static void list_waves(enumeration *e, int paired) {
    for (int j = 0; j < paired; j++)
        for (int k = 0; k < j; k++)
            for (int sign = -1; sign <= 1; sign += 2) {
                double ratio = sign * e->facts->columns[j].spread / e->facts->columns[k].spread;
                list_frequencies(
                    e, (atom){.first = column_alone(j), .second = column_alone(k), 1, ratio}, 6);
            }
    for (int degree = 2; degree <= 3; degree++)
        for (int kind = 0; kind < 2; kind++) {
            span listed = (kind ? e->atoms->ratios : e->atoms->polynomials)[degree];
            for (int i = listed.first; i < listed.first + listed.count; i++) {
                monomial m = e->atoms->atoms[i].front;
                int divisors = (m.columns[0] < 0) + (m.columns[1] < 0) + (m.columns[2] < 0);
                bool repeats = m.columns[0] == m.columns[1] || m.columns[1] == m.columns[2];
                if (divisors <= 1 && abs(m.columns[degree - 1]) <= paired &&
                    !(repeats && degree == 3))
                    list_frequencies(e, (atom){.first = m, .a = 1}, degree == 2 ? 16 : 10);
            }
        }
}

/* Angles are usually given in radians, so these use the caller's units. */
static void list_products(enumeration *e, int paired) {
    int first = e->atoms->count;
    for (int j = 0; j < paired; j++) {
        monomial x = column_alone(j);
        if (set_has(e->facts->positive, j))
            append(e, (atom){PART_LOG, .first = x, .a = 1});
        double unit = natural_scale(e, x), turn = unit * e->facts->columns[j].spread;
        if (e->facts->columns[j].low * unit > -1 && turn > 0.01 && turn < 30)
            append(e, (atom){PART_LOG, .first = x, .a = unit, .offset = 1});
        if (turn < 0.1 || turn > 30)
            continue;
        append_wave(e, (atom){.first = x, .a = unit});
        for (int k = 0; k < j; k++) {
            double other = natural_scale(e, column_alone(k));
            if (other < 10 * unit && unit < 10 * other)
                append(e, (atom){PART_COS, .first = x, .second = column_alone(k), unit, -other});
        }
    }
    span functions = span_since(e, first);
    int fronts = e->atoms->ratios[2].first + e->atoms->ratios[2].count;
    for (int i = 1; i < fronts && i <= 64; i++)
        for (int f = 0; f < functions.count; f++) {
            atom product = e->atoms->atoms[functions.first + f];
            product.front = e->atoms->atoms[i].front;
            append(e, product);
        }
}

/* An atom that cannot be evaluated keeps its zeros, and is never chosen. */
static void evaluate_atoms(evaluator *ev, library *atoms, const sample *rows) {
    size_t tile = (size_t)rows->tile, at = 0;
    for (int first = 0; first < rows->length && job_poll(ev->work); first += rows->tile)
        for (int a = 0; a < atoms->count; a++, at += tile) {
            const double *values = atom_tile(ev, rows, &atoms->atoms[a], first);
            if (!values || !(ev->math->dot(values, values, tile) < 1e120))
                continue;
            for (size_t i = 0; i < tile; i++) {
                atoms->values[at + i] = values[i];
                atoms->squares[at + i] = values[i] * values[i];
            }
        }
}

bool library_build(evaluator *ev, library *atoms, const sample *rows, bool broad) {
    const table_facts *facts = &ev->data->facts;
    enumeration e = {ev, atoms, rows, facts, broad ? facts->nonzero : facts->positive};
    if (!allows_part(facts, PART_COLUMN, -1))
        e.divisors = 0;
    atoms->capacity = broad ? 14000 : 1000;
    atoms->atoms = memory_new(ev->work, (size_t)atoms->capacity, 1, sizeof(atom));
    if (!atoms->atoms)
        return false;
    /* With few rows, a large library would only offer chance fits. */
    int quota = broad ? 16 * rows->rows : 120;
    for (int degree = 0; degree <= (broad ? MAX_DEGREE : 3); degree++) {
        atoms->polynomials[degree] = list_monomials(&e, degree, false, broad ? quota / 4 : 140);
        atoms->ratios[degree] = list_monomials(&e, degree, true, degree < 5 ? quota / 2 : quota);
    }
    int first = atoms->count;
    int paired = facts->count < PAIRED_COLUMNS ? facts->count : PAIRED_COLUMNS;
    for (int j = 0; j < facts->count; j++)
        list_column_functions(&e, j);
    atoms->functions = span_since(&e, first);
    first = atoms->count;
    if (broad)
        list_products(&e, paired);
    atoms->products = span_since(&e, first);
    first = atoms->count;
    bool fine = broad && rows->rows >= 32;
    for (int j = 0; j < facts->count && j < 2 * PAIRED_COLUMNS; j++)
        list_frequencies(&e, (atom){.first = column_alone(j), .a = 1}, fine ? 20 : 4);
    atoms->column_waves = span_since(&e, first);
    first = atoms->count;
    if (fine)
        list_waves(&e, paired);
    atoms->waves = span_since(&e, first);
    atoms->values = memory_doubles(ev->work, (size_t)atoms->count, (size_t)rows->length);
    atoms->squares = memory_doubles(ev->work, (size_t)atoms->count, (size_t)rows->length);
    evaluate_atoms(ev, atoms, rows);
    return job_ok(ev->work);
}

void library_free(library *atoms) {
    memory_free(atoms->atoms);
    memory_free(atoms->values);
    memory_free(atoms->squares);
}
