#include "symbolic/tree_search/library.h"

#include <stdlib.h>

#include "base/memory.h"

/* The leading columns whose combinations go inside functions. */
enum { PAIRED_COLUMNS = 6 };
/* The leading columns that have waves of their own, and monomials beyond the low degrees. */
enum { WAVE_COLUMNS = 12, HIGH_DEGREE_COLUMNS = 10, LOW_DEGREE = 3 };

/* These bound the cost of screening. A quota is for the monomials of one degree, with or without
 * divisors. In a broad library it is per row, as a large one offers few rows only chance fits. */
enum { BROAD_ATOMS = 14000, POLYNOMIALS_PER_ROW = 4, RATIOS_PER_ROW = 8, HIGH_RATIO_DEGREE = 5 };
enum { NARROW_ATOMS = 1000, NARROW_POLYNOMIALS = 140, NARROW_RATIOS = 60 };
enum { MOST_FRONTS = 64 }; /* monomials that multiply each function */

/* The frequencies of a wave in a column, in a sum of two, and in a monomial of degree 2 and 3. A
 * narrow library, or one on few rows, has only the first few of a column. */
enum { COLUMN_STEPS = 20, PAIR_STEPS = 6, SQUARE_STEPS = 16, CUBE_STEPS = 10 };
enum { COARSE_STEPS = 4, FEW_ROWS = 32 };
/* In radians per spread, which leaves no frequency without a well-correlated neighbour. */
static const double FREQUENCY_STEP = 0.8;

/* In spreads: knots split a normal column about evenly, and steps cross from one to the next. */
static const double KNOT_DISTANCE = 0.8, STEP_WIDTH = 0.5;
/* An exponential grows by e to this power over a column's range. */
static const double EXP_GROWTH = 3;
/* Added inside the logarithm of a column that reaches 0. */
static const double LOG_OFFSET = 0.2;

/* Spreads in the caller's units: log(1 + x) is a line below the first and sin x below the second.
 * Beyond the third, x is no angle, and the 1 no longer shows. */
static const double LEAST_LOG_SPREAD = 0.01, LEAST_ANGLE_SPREAD = 0.1, MOST_SPREAD = 30;
/* Angles whose sizes are within this factor may be subtracted. */
static const double LIKE_SIZES = 10;
/* An atom's sum of squares, which screening multiplies by another. */
static const double LARGEST_SQUARE = 1e120;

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

static atom_range range_since(const enumeration *e, int first) {
    return (atom_range){first, e->atoms->count - first};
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
static atom_range list_monomials(enumeration *e, int degree, bool ratios, int quota) {
    int first = e->atoms->count,
        columns = degree > LOW_DEGREE && e->facts->count > HIGH_DEGREE_COLUMNS ? HIGH_DEGREE_COLUMNS
                                                                               : e->facts->count;
    while (!extend(e, (monomial){{0}}, 0, degree, columns--, ratios, ratios, first + quota))
        e->atoms->count = first;
    return range_since(e, first);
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
        append(e, (atom){PART_LOG, .first = x, .a = 1, .offset = LOG_OFFSET});
    }
    for (int k = -1; k <= 1; k++) {
        double knot = column->mean + KNOT_DISTANCE * k * column->spread,
               steepness = 1 / (STEP_WIDTH * column->spread);
        append(e, (atom){PART_TANH, .first = x, .a = steepness, .offset = -steepness * knot});
        append(e, (atom){PART_ABS, .first = x, .a = 1, .offset = -knot});
        double rate = EXP_GROWTH * k / (column->high - column->low);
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

static void list_frequencies(enumeration *e, atom wave, int steps) {
    /* Any function would do: only its argument, the sum of part 2, is read. */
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
        scaled.a *= FREQUENCY_STEP * step / sqrt(variance);
        scaled.b *= FREQUENCY_STEP * step / sqrt(variance);
        append_wave(e, scaled);
    }
}

static void list_waves(enumeration *e, int paired) {
    for (int j = 0; j < paired; j++)
        for (int k = 0; k < j; k++)
            for (int sign = -1; sign <= 1; sign += 2) {
                double ratio = sign * e->facts->columns[j].spread / e->facts->columns[k].spread;
                list_frequencies(
                    e, (atom){.first = column_alone(j), .second = column_alone(k), 1, ratio},
                    PAIR_STEPS);
            }
    for (int degree = 2; degree <= 3; degree++)
        for (int kind = 0; kind < 2; kind++) {
            atom_range listed = (kind ? e->atoms->ratios : e->atoms->polynomials)[degree];
            for (int i = listed.first; i < listed.first + listed.count; i++) {
                monomial m = e->atoms->atoms[i].front;
                int divisors = (m.columns[0] < 0) + (m.columns[1] < 0) + (m.columns[2] < 0);
                bool repeats = m.columns[0] == m.columns[1] || m.columns[1] == m.columns[2];
                if (divisors <= 1 && abs(m.columns[degree - 1]) <= paired &&
                    !(repeats && degree == 3))
                    list_frequencies(e, (atom){.first = m, .a = 1},
                                     degree == 2 ? SQUARE_STEPS : CUBE_STEPS);
            }
        }
}

static bool may_be_angle(const enumeration *e, int j) {
    double spread = e->facts->columns[j].scale * e->facts->columns[j].spread;
    return spread >= LEAST_ANGLE_SPREAD && spread <= MOST_SPREAD;
}

/* Two columns that are no angles, such as ω and t, may have one as their product. */
static void list_phases(enumeration *e, int j) {
    for (int k = 0; k < j && !may_be_angle(e, j); k++) {
        monomial both = {{(int8_t)(k + 1), (int8_t)(j + 1)}};
        double unit = natural_scale(e, both);
        if (!may_be_angle(e, k) && unit >= LEAST_ANGLE_SPREAD && unit <= MOST_SPREAD)
            append_wave(e, (atom){.first = both, .a = unit});
    }
}

/* Angles are usually given in radians, so these use the caller's units. */
static void list_products(enumeration *e, int paired) {
    int first = e->atoms->count;
    for (int j = 0; j < paired; j++) {
        monomial x = column_alone(j);
        if (set_has(e->facts->positive, j))
            append(e, (atom){PART_LOG, .first = x, .a = 1});
        double unit = natural_scale(e, x), spread = unit * e->facts->columns[j].spread;
        if (e->facts->columns[j].low * unit > -1 && spread > LEAST_LOG_SPREAD &&
            spread < MOST_SPREAD)
            append(e, (atom){PART_LOG, .first = x, .a = unit, .offset = 1});
        list_phases(e, j);
        if (!may_be_angle(e, j))
            continue;
        append_wave(e, (atom){.first = x, .a = unit});
        for (int k = 0; k < j; k++) {
            double other = natural_scale(e, column_alone(k));
            if (other < LIKE_SIZES * unit && unit < LIKE_SIZES * other)
                append(e, (atom){PART_COS, .first = x, .second = column_alone(k), unit, -other});
        }
    }
    atom_range functions = range_since(e, first);
    int fronts = e->atoms->ratios[2].first + e->atoms->ratios[2].count;
    for (int i = 1; i < fronts && i <= MOST_FRONTS; i++)
        for (int f = 0; f < functions.count; f++) {
            atom product = e->atoms->atoms[functions.first + f];
            product.front = e->atoms->atoms[i].front;
            append(e, product);
        }
}

/* An atom that cannot be evaluated keeps its zeros, and is never chosen. */
static void evaluate_atoms(evaluator *ev, library *atoms, const sample *rows) {
    size_t tile = (size_t)rows->tile, at = 0;
    for (int first = 0; first < rows->stride && job_poll(ev->work); first += rows->tile)
        for (int a = 0; a < atoms->count; a++, at += tile) {
            const double *values = atom_tile(ev, rows, &atoms->atoms[a], first);
            if (!values || !(ev->math->dot(values, values, tile) < LARGEST_SQUARE))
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
    atoms->capacity = broad ? BROAD_ATOMS : NARROW_ATOMS;
    atoms->atoms = memory_new(ev->work, (size_t)atoms->capacity, 1, sizeof(atom));
    if (!atoms->atoms)
        return false;
    for (int degree = 0; degree <= (broad ? MAX_DEGREE : LOW_DEGREE); degree++) {
        int polynomials = broad ? POLYNOMIALS_PER_ROW * rows->rows : NARROW_POLYNOMIALS;
        int ratios = broad ? RATIOS_PER_ROW * rows->rows : NARROW_RATIOS;
        atoms->polynomials[degree] = list_monomials(&e, degree, false, polynomials);
        atoms->ratios[degree] =
            list_monomials(&e, degree, true, degree < HIGH_RATIO_DEGREE ? ratios : 2 * ratios);
    }
    int first = atoms->count;
    int paired = facts->count < PAIRED_COLUMNS ? facts->count : PAIRED_COLUMNS;
    for (int j = 0; j < facts->count; j++)
        list_column_functions(&e, j);
    atoms->functions = range_since(&e, first);
    first = atoms->count;
    if (broad)
        list_products(&e, paired);
    atoms->products = range_since(&e, first);
    first = atoms->count;
    bool fine = broad && rows->rows >= FEW_ROWS;
    for (int j = 0; j < facts->count && j < WAVE_COLUMNS; j++)
        list_frequencies(&e, (atom){.first = column_alone(j), .a = 1},
                         fine ? COLUMN_STEPS : COARSE_STEPS);
    atoms->column_waves = range_since(&e, first);
    first = atoms->count;
    if (fine)
        list_waves(&e, paired);
    atoms->waves = range_since(&e, first);
    atoms->values = memory_doubles(ev->work, (size_t)atoms->count, (size_t)rows->stride);
    atoms->squares = memory_doubles(ev->work, (size_t)atoms->count, (size_t)rows->stride);
    evaluate_atoms(ev, atoms, rows);
    return job_ok(ev->work);
}

void library_free(library *atoms) {
    memory_free(atoms->atoms);
    memory_free(atoms->values);
    memory_free(atoms->squares);
}
