#include "symbolic/family_search/breed.h"

#include "base/sizes.h"
#include "symbolic/family_search/newton.h"

enum { IMMIGRANT_DRAWS = 4, LEAST_DRAWS = 8, MOST_DRAWS = 32, NEWTON_STEPS = 4, DROPPED = -1 };

/* The chances that a mutation drops one more term, and that a descent keeps plain constants so. */
static const double DROPS_ANOTHER = 0.45, KEEPS_PLAIN = 0.75;
/* In spreads of an argument: the shortest move, and one after which the other constants adapt. */
static const double SHORTEST_MOVE = 0.01, LONG_MOVE = 0.2;

uint64_t structure_hash(const family_formula *formula, size_t inputs) {
    uint64_t hashes[FAMILY_MAX_TERMS], total = 0;
    for (size_t t = 0; t < formula->count; t++) {
        const family_term *term = &formula->terms[t];
        uint64_t a = term->a < inputs ? random_hash(term->a) : hashes[term->a - inputs];
        uint64_t b = term->b < inputs ? random_hash(term->b) : hashes[term->b - inputs];
        bool symmetric = term->op == FAMILY_ADD || term->op == FAMILY_MUL;
        total += hashes[t] =
            random_hash(random_hash(a + (symmetric ? b : random_hash(b))) + term->op);
    }
    return total;
}

static bool same_term(const family_term *x, const family_term *y) {
    return x->op == y->op && x->a == y->a && x->b == y->b && x->p0 == y->p0 && x->p1 == y->p1;
}

/* Appends the wanted terms that fit and whose sources came too, reusing those that the child has.
 */
static void inherit(const guide *from, const family_formula *parent, uint32_t wanted,
                    family_formula *child) {
    int64_t inputs = (int64_t)from->sample.inputs, sources[FAMILY_MAX_TERMS];
    for (size_t t = 0; t < parent->count; t++) {
        family_term term = parent->terms[t];
        int64_t a = term.a < inputs ? term.a : sources[term.a - inputs];
        int64_t b = term.b < inputs ? term.b : sources[term.b - inputs];
        sources[t] = DROPPED;
        if (!(wanted >> t & 1) || a == DROPPED || b == DROPPED)
            continue;
        term.a = (uint32_t)a;
        term.b = (uint32_t)b;
        size_t place = 0;
        while (place < child->count && !same_term(&child->terms[place], &term))
            place++;
        if (place == from->terms)
            continue;
        if (place == child->count)
            child->terms[child->count++] = term;
        sources[t] = inputs + (int64_t)place;
    }
}

/* About half of the terms, and all that they read. */
static uint32_t draw_half(const guide *from, random_stream *stream, const family_formula *parent) {
    size_t inputs = from->sample.inputs;
    uint32_t wanted = (uint32_t)random_raw(stream);
    for (size_t t = parent->count; t-- > 0;) {
        const family_term *term = &parent->terms[t];
        if (wanted >> t & 1 && term->a >= inputs)
            wanted |= 1u << (term->a - inputs);
        if (wanted >> t & 1 && term->b >= inputs)
            wanted |= 1u << (term->b - inputs);
    }
    return wanted;
}

static void drop_some_terms(const guide *from, random_stream *stream, family_formula *child) {
    family_formula before = *child;
    uint32_t wanted = UINT32_MAX;
    do
        wanted &= ~(1u << random_below(stream, from->terms));
    while (random_chance(stream, DROPS_ANOTHER));
    child->count = 0;
    inherit(from, &before, wanted, child);
}

/* Makes a constant plain, in the way that the coefficient and the bias can best make up for. */
static void simplify_argument(random_stream *stream, family_term *term) {
    bool homogeneous = term->op == FAMILY_LOGABS || term->op == FAMILY_SQRTABS;
    if (term->p0 != 1 && (term->p1 == 0 || random_chance(stream, 0.5))) {
        double p1 = to_float32(term->p1 / (homogeneous ? term->p0 : copysign(1, term->p0)));
        term->p0 = 1;
        term->p1 = isfinite(p1) ? p1 + 0.0 : 0;
    } else {
        term->p1 = 0;
    }
}

/* Changes one unary term. True if the other constants should then adapt to it. */
static bool vary_constants(job *work, const guide *from, random_stream *stream,
                           family_formula *child) {
    size_t unary[FAMILY_MAX_TERMS], count = 0;
    for (size_t t = 0; t < child->count; t++)
        if (family_is_unary(child->terms[t].op))
            unary[count++] = t;
    if (count == 0)
        return false;
    size_t t = unary[random_below(stream, count)];
    if (random_chance(stream, 0.5)) {
        simplify_argument(stream, &child->terms[t]);
        return true;
    }
    source_scale scales[FAMILY_MAX_TERMS];
    guide_scales(work, from, child, scales);
    /* Long moves escape a minimum; short ones let the scorer, which sees every row, refine it. */
    double size = pow(SHORTEST_MOVE, random_uniform(stream)), slope = size * random_normal(stream);
    move_argument(&child->terms[t], scales[t], slope, size * random_normal(stream));
    return size > LONG_MOVE;
}

void breed_immigrant(job *work, const guide *from, random_stream *stream, family_formula *child) {
    *child = (family_formula){0};
    grow_formula(work, from, stream, IMMIGRANT_DRAWS, NULL, child);
    newton_descend(work, from, true, 1, child);
}

void breed_child(job *work, const guide *from, random_stream *stream, const family_formula *parent,
                 const family_formula *mate, bool mutate, family_formula *child) {
    *child = *parent;
    if (mate) {
        child->count = 0;
        inherit(from, parent, draw_half(from, stream, parent), child);
        inherit(from, mate, draw_half(from, stream, mate), child);
        inherit(from, parent, UINT32_MAX, child);
    }
    if (mutate)
        drop_some_terms(from, stream, child);
    grow_formula(work, from, stream, min_size(LEAST_DRAWS + from->sample.inputs, MOST_DRAWS),
                 parent, child);
    if (mate || mutate || vary_constants(work, from, stream, child))
        newton_descend(work, from, random_chance(stream, KEEPS_PLAIN), NEWTON_STEPS, child);
}
