#include "symbolic/verify/polynomial.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum { MOST_TERMS = 160, MOST_PRODUCTS = 1024 };
enum { INVERSE = 1, OF_DIVISOR = 2 }; /* the low bits of an atom */

typedef struct expansion {
    const inquiry *check;
    bool unsaturated;
    polynomial *forms; /* per step */
    bool too_long;
    size_t count;
    monomial terms[MOST_TERMS]; /* of the step in hand */
} expansion;

static const monomial ONE = {{1, 1}, {0}};

static bool same_atoms(const monomial *a, const monomial *b) {
    return memcmp(a->atoms, b->atoms, sizeof a->atoms) == 0;
}

static void add_term(expansion *run, monomial term) {
    size_t at = 0;
    while (at < run->count && !same_atoms(&run->terms[at], &term))
        at++;
    if (at < run->count) {
        term.coefficient = interval_add(term.coefficient, run->terms[at].coefficient, true);
        run->terms[at] = run->terms[--run->count];
    }
    if (run->count == MOST_TERMS)
        run->too_long = true;
    else if (interval_size(term.coefficient) != 0)
        run->terms[run->count++] = term;
}

static void add_product(expansion *run, polynomial form, monomial factor) {
    for (const monomial *term = form.terms; term < form.terms + form.count; term++) {
        monomial product = {interval_mul(term->coefficient, factor.coefficient, true), {0}};
        const uint16_t *a = term->atoms, *b = factor.atoms;
        size_t degree = 0;
        while (degree < POLYNOMIAL_DEGREE && (*a || *b)) {
            if ((*a ^ *b) == INVERSE)
                a++, b++;
            else
                product.atoms[degree++] = *a > *b ? *a++ : *b++;
        }
        run->too_long |= degree == POLYNOMIAL_DEGREE;
        add_term(run, product);
    }
}

static void add_signed(expansion *run, int at, double sign) {
    add_product(run, run->forms[at], (monomial){interval_at(sign), {0}});
}

/* A coefficient that is known only to an interval equals nothing. */
static bool same_value(const expansion *run, int first, int second) {
    if (first == second)
        return true;
    polynomial a = run->forms[first], b = run->forms[second];
    if (a.count != b.count)
        return false;
    for (const monomial *term = a.terms; term < a.terms + a.count; term++) {
        const monomial *twin = b.terms;
        while (twin < b.terms + b.count && !same_atoms(term, twin))
            twin++;
        if (twin == b.terms + b.count || term->coefficient.low != twin->coefficient.high ||
            term->coefficient.high != twin->coefficient.low)
            return false;
    }
    return true;
}

static bool same_atom(const expansion *run, const instruction *old, const instruction *new,
                      bool reciprocal) {
    if (old->op != new->op)
        return false;
    if (reciprocal) {
        double least = interval_abs(run->check->values[new->b]).low;
        return (old->number == new->number || least >= greater(old->number, new->number)) &&
               same_value(run, old->b, new->b);
    }
    bool commutes = new->op == TREE_MIN || new->op == TREE_MAX;
    return old->number == new->number &&
           ((same_value(run, old->a, new->a) && same_value(run, old->b, new->b)) ||
            (commutes && same_value(run, old->a, new->b) && same_value(run, old->b, new->a)));
}

static monomial atom_for(const expansion *run, int at, bool reciprocal) {
    const instruction *steps = run->check->code.steps;
    int first = 0;
    while (first < at && !same_atom(run, &steps[first], &steps[at], reciprocal))
        first++;
    return (monomial){{1, 1}, {(uint16_t)(4 * first + 4 + OF_DIVISOR * reciprocal)}};
}

static interval inverse_of(interval value) {
    return interval_abs(value).low > 0 ? interval_div(ONE.coefficient, value, true) : WHOLE_LINE;
}

/* A product that keeps clear of the guard is inverted factor by factor, so x/(y·z) is x/y/z. */
static monomial reciprocal_for(const expansion *run, int index) {
    const instruction *at = &run->check->code.steps[index];
    polynomial divisor = run->forms[at->b];
    if (divisor.count != 1 || interval_abs(run->check->values[at->b]).low < at->number)
        return atom_for(run, index, true);
    monomial inverse = *divisor.terms;
    inverse.coefficient = inverse_of(inverse.coefficient);
    for (uint16_t *atom = inverse.atoms; *atom; atom++)
        *atom ^= INVERSE;
    return inverse;
}

/* False if the step is an atom. */
static bool expand(expansion *run, int index) {
    const instruction *at = &run->check->code.steps[index];
    const interval *values = run->check->values;
    if (at->op == TREE_VAR)
        return false;
    if (values[index].low == values[index].high) {
        add_term(run, (monomial){values[index], {0}});
        return true;
    }
    interval a = values[at->a];
    polynomial first = run->forms[at->a];
    switch (at->op) {
    case TREE_ADD:
    case TREE_SUB:
        add_signed(run, at->a, 1);
        add_signed(run, at->b, at->op == TREE_ADD ? 1 : -1);
        return true;
    case TREE_MUL:
        if (first.count * run->forms[at->b].count > MOST_PRODUCTS)
            return false;
        for (size_t t = 0; t < first.count; t++)
            add_product(run, run->forms[at->b], first.terms[t]);
        return true;
    case TREE_DIV:
        add_product(run, first, reciprocal_for(run, index));
        return true;
    case TREE_NEG:
    case TREE_ABS:
        add_signed(run, at->a, at->op == TREE_ABS && a.low >= 0 ? 1 : -1);
        return at->op == TREE_NEG || a.low >= 0 || a.high <= 0;
    case STEP_CLAMP:
    case STEP_FLOAT32:
        add_signed(run, at->a, 1);
        return at->op == STEP_FLOAT32 || interval_size(a) <= at->number ||
               (run->unsaturated && at->number == TREE_LIMIT);
    default:
        return false;
    }
}

polynomial polynomial_of(inquiry *check, int last, bool unsaturated) {
    expansion run = {.check = check, .unsaturated = unsaturated};
    run.forms = scratch_new(check->work, (size_t)last + 1, 1, sizeof *run.forms);
    inquiry_enclose(check, last, AS_REAL, check->box);
    for (int i = 0; i <= last && job_poll(check->work); i++) {
        run.count = 0;
        run.too_long = false;
        if (!expand(&run, i) || run.too_long) {
            run.terms[0] = atom_for(&run, i, false);
            run.count = 1;
        }
        monomial *terms = scratch_uninitialised(check->work, run.count + 1, 1, sizeof *terms);
        if (terms)
            run.forms[i] =
                (polynomial){run.count, memcpy(terms, run.terms, run.count * sizeof *terms)};
    }
    return job_ok(check->work) ? run.forms[last] : (polynomial){1, &ONE};
}

static int step_of(uint16_t atom) {
    return atom / 4 - 1;
}

static interval enclose_atom(const inquiry *check, uint16_t atom) {
    const instruction *at = &check->code.steps[step_of(atom)];
    interval value = atom & OF_DIVISOR ? interval_guarded_div(ONE.coefficient, check->values[at->b],
                                                              at->number, true)
                                       : check->values[step_of(atom)];
    return atom & INVERSE ? inverse_of(value) : value;
}

double polynomial_size(const inquiry *check, polynomial form) {
    interval total = {0, 0};
    for (const monomial *term = form.terms; term < form.terms + form.count; term++) {
        interval product = term->coefficient;
        for (const uint16_t *atom = term->atoms; *atom; atom++)
            product = interval_mul(product, enclose_atom(check, *atom), true);
        total = interval_add(total, product, true);
    }
    return interval_size(total);
}

static const instruction *first_atom(const inquiry *check, const monomial *term) {
    return &check->code.steps[step_of(term->atoms[0])];
}

bool polynomial_is_affine(const inquiry *check, polynomial form) {
    for (const monomial *term = form.terms; term < form.terms + form.count; term++)
        if (term->atoms[0] &&
            (term->atoms[1] || term->atoms[0] & INVERSE || first_atom(check, term)->op != TREE_VAR))
            return false;
    return true;
}

interval polynomial_slope(const inquiry *check, polynomial form, size_t variable) {
    for (const monomial *term = form.terms; term < form.terms + form.count; term++)
        if (term->atoms[0] && first_atom(check, term)->number == (double)variable)
            return term->coefficient;
    return interval_at(0);
}

bool polynomial_narrows(inquiry *check, int last, polynomial_test *passes, const void *context) {
    bool passed = false;
    double reach = 10 * TREE_LIMIT;
    while (!passed && (reach /= 10) >= 1) {
        for (size_t j = 0; j < check->code.variables; j++)
            check->box[j] = (interval){-reach, reach};
        scratch_mark mark = scratch_top(check->work);
        passed = passes(check, polynomial_of(check, last, false), context);
        scratch_release(check->work, mark);
    }
    for (size_t j = 0; j < check->code.variables; j++) {
        interval *bounds = &check->bounds[check->code.features[j]];
        check->box[j] = *bounds = passed ? check->box[j] : *bounds;
    }
    if (passed) {
        check->method = "affine";
        check->reason = check->worded;
        snprintf(check->worded, sizeof check->worded,
                 "no bounds were given, and this is proved only for inputs up to %g in size",
                 reach);
    }
    return passed;
}
