/* Growth that follows the residuals, and the freeing of exponents. */
#include "symbolic/tree_search/lower.h"
#include "symbolic/tree_search/moves.h"
#include "symbolic/tree_search/odds.h"

/* A new coefficient starts at this share of its estimate; the first step does the rest, together
 * with the other constants. */
static const double SEED_SHARE = 1e-3;

/* The most atoms of a kind that one move screens, which bounds its cost. A scout has one tile of
 * rows, and a walk up to sixteen. */
enum { SCOUT_MONOMIALS = 700, SCOUT_OTHERS = 2000 };
enum { WALK_SITES = 3, WALK_COLUMNS = 33, WALK_OTHERS = 48 };
enum { GROWN_DEGREE = 3 };

int draw_part(evaluator *ev, const expression *s, part_kind kind) {
    int chosen = -1, seen = 0;
    for (int i = 1; i < s->count; i++) {
        const part *p = &s->parts[i];
        if ((kind == PART_POWER ? is_factor(p) : p->kind == kind) && draw_below(ev, ++seen) == 0)
            chosen = i;
    }
    return chosen;
}

void move_settle(evaluator *ev, const fitness *rule, expression *s, int steps) {
    column_set positive = ev->data->facts.positive;
    expression_simplify(s, positive);
    expression_freeze(s, 0, false);
    fit_constants(ev, rule->rows, s, steps, rule->least_gain);
    expression_simplify(s, positive);
    expression_measure(s, &ev->data->facts);
    ev->spent += 150 * s->count;
    if (s->broken)
        s->loss = INFINITY;
}

static atom_range window(evaluator *ev, atom_range whole, int limit) {
    if (whole.count <= limit)
        return whole;
    int first = draw_below(ev, whole.count + limit / 2) - limit / 2;
    first = first < 0 ? 0 : first > whole.count - limit ? whole.count - limit : first;
    return (atom_range){whole.first + first, limit};
}

static atom_range degrees_up_to(const library *atoms, int degree) {
    return (atom_range){0, atoms->ratios[degree].first + atoms->ratios[degree].count};
}

static int draw_site(evaluator *ev, const expression *s) {
    int site = draw_part(ev, s, draw_chance(ev, GROW_AT_TERM) ? PART_TERM : PART_POWER);
    return site < 0 || draw_chance(ev, GROW_OUTERMOST) ? 0 : site;
}

/* On one tile, many atoms at one site; on more, a few atoms at several sites. */
static int draw_openings(evaluator *ev, const fitness *rule, const expression *s,
                         opening *openings) {
    const library *atoms = rule->atoms;
    int count = 0;
    if (rule->rows->scouting) {
        const atom_range monomials = degrees_up_to(atoms, 1 + draw_below(ev, GROWN_DEGREE));
        const atom_range others[] = {atoms->functions, atoms->column_waves, atoms->waves};
        int site = draw_site(ev, s);
        openings[count++] = (opening){site, window(ev, monomials, SCOUT_MONOMIALS)};
        openings[count++] = (opening){site, window(ev, DRAW_FROM(ev, others), SCOUT_OTHERS)};
        return count;
    }
    for (int k = 0; k < WALK_SITES; k++) {
        int site = draw_site(ev, s);
        const atom_range others[] = {degrees_up_to(atoms, 2 + draw_below(ev, GROWN_DEGREE - 1)),
                                     atoms->functions, atoms->column_waves};
        openings[count++] = (opening){site, window(ev, degrees_up_to(atoms, 1), WALK_COLUMNS)};
        openings[count++] = (opening){site, window(ev, DRAW_FROM(ev, others), WALK_OTHERS)};
    }
    return count;
}

/* To first order, (1 + c·t/p)^p and exp(c·t) are all the same factor. */
static int open_factor(evaluator *ev, expression *s, int term, double *coefficient) {
    static const double POWERS[] = {1, -1, 2, -2, 0.5, -0.5, 0};
    double power;
    do
        power = DRAW_FROM(ev, POWERS);
    while (!allows_part(&ev->data->facts, power == 0 ? PART_EXP : PART_POWER, power));
    if (power == 0)
        return expression_add(s, term, PART_EXP, 1);
    int factor = expression_add(s, term, PART_POWER, power);
    expression_add(s, factor, PART_TERM, 1);
    *coefficient /= power;
    return factor;
}

/* A wave's phase is a constant to fit as well. */
static atom with_phase(atom chosen) {
    if (chosen.function == PART_SIN || chosen.function == PART_COS)
        chosen.offset = NEARLY_ZERO;
    return chosen;
}

void move_grow(evaluator *ev, const fitness *rule, expression *s) {
    opening openings[MAX_OPENINGS];
    insertion shortlist[SHORTLIST];
    int count = draw_openings(ev, rule, s, openings);
    int listed = screen_atoms(ev, rule->rows, rule->atoms, s, openings, count,
                              price_of_next_unit(rule->price, s->length), shortlist);
    if (listed == 0) {
        s->loss = INFINITY;
        return;
    }
    insertion best = shortlist[draw_chance(ev, GROW_TAKES_BEST) ? 0 : draw_below(ev, listed)];
    atom chosen = with_phase(rule->atoms->atoms[best.atom]);
    bool on_term = s->parts[best.site].kind == PART_TERM, plain = chosen.function == PART_TERM;
    if (on_term && !plain && draw_chance(ev, GROW_BARE_FACTOR)) {
        expression_times_atom(s, best.site, &chosen);
        expression_simplify(s, ev->data->facts.positive);
        fit_coefficients(ev, rule->rows, s);
        return;
    }
    double coefficient = SEED_SHARE * best.coefficient;
    int sum = on_term ? open_factor(ev, s, best.site, &coefficient) : best.site;
    expression_times_atom(s, expression_add(s, sum, PART_TERM, coefficient), &chosen);
    expression_simplify(s, ev->data->facts.positive);
    fit_constants(ev, rule->rows, s, plain ? 1 : 2, rule->least_gain);
    expression_freeze(s, 0, false);
}

void move_loosen(evaluator *ev, expression *s) {
    enum { MOST_ADDED = 30, LEADING_COLUMNS = 6 };
    const table_facts *facts = &ev->data->facts;
    if (!allows_any_power(facts) && !allows(facts, TREE_SQRT))
        return;
    column_set active = expression_columns(s);
    for (int j = 0; j < LEADING_COLUMNS; j++)
        active |= (column_set)draw_chance(ev, LOOSEN_NEW_COLUMN) << j;
    int count = s->count, slots = 0;
    for (int i = 1; i < count; i++)
        slots += (s->parts[i].kind == PART_TERM) * __builtin_popcount(active & facts->positive);
    bool bases_too = draw_chance(ev, LOOSEN_SUMS), constants_too = draw_coin(ev);
    for (int i = 1; i < count; i++) {
        part *p = &s->parts[i];
        if (p->kind == PART_POWER && bases_too && !is_whole(p))
            p->loose = true;
        /* One term of a sum under a power keeps its exponents, or they could all drift. */
        if (p->kind != PART_TERM || expression_pivot(s, p->parent) == i ||
            (is_leaf(s, i) && !constants_too && s->parts[p->parent].kind != PART_POWER) ||
            !draw_chance(ev, (double)MOST_ADDED / (slots + 1)))
            continue;
        for (int j = 0; j < facts->count; j++)
            if (set_has(active & facts->positive, j))
                s->parts[expression_add_column(s, i, j, NEARLY_ZERO_EXPONENT)].loose = true;
    }
}
