#include "symbolic/family_search/grow.h"

#include <float.h>

#include "base/memory.h"
#include "symbolic/family_search/span.h"

/* Gains, as shares of the target's variance, that differ by less are equal. */
static const double TIE = 1e-11;

/* The chances that a source is an earlier term, or else one of the parent's; and that a sum or
 * product has the same source twice. */
static const double READS_TERM = 0.4, READS_AS_PARENT = 0.3, REPEATS_SOURCE = 0.25;
/* The chances of a plain argument and of one that is only scaled, and the spread of log |slope|. */
static const double PLAIN_ARGUMENT = 0.2, SCALED_ARGUMENT = 0.2, SLOPE_SPREAD = 0.8;

typedef struct grower {
    const guide *from;
    random_stream *stream;
    const family_formula *parent;
    term_span terms;
} grower;

static family_op draw_op(const grower *grow) {
    family_op op;
    do
        op = (family_op)random_below(grow->stream, FAMILY_OP_COUNT);
    while (!(grow->from->operators >> op & 1));
    return op;
}

static uint32_t draw_source(const grower *grow, size_t position) {
    size_t inputs = grow->terms.block.input_count;
    if (grow->from->hierarchical && position > 0 && random_chance(grow->stream, READS_TERM))
        return (uint32_t)(inputs + random_below(grow->stream, position));
    if (grow->parent && random_chance(grow->stream, READS_AS_PARENT)) {
        const family_term *term =
            &grow->parent->terms[random_below(grow->stream, grow->parent->count)];
        uint32_t source =
            family_is_unary(term->op) || random_chance(grow->stream, 0.5) ? term->a : term->b;
        if (source < inputs)
            return source;
    }
    return (uint32_t)random_below(grow->stream, inputs);
}

/* Most curves get an argument of about unit spread; some are left plain, or only scaled. */
static void draw_argument(const grower *grow, family_term *term) {
    double style = random_uniform(grow->stream);
    if (style < PLAIN_ARGUMENT)
        return;
    source_scale scale = guide_scale(grow->from, &grow->terms.block, term->a);
    double slope = exp(SLOPE_SPREAD * random_normal(grow->stream)),
           shift = PI * (2 * random_uniform(grow->stream) - 1);
    if (term->op == FAMILY_EXPCLAMP)
        slope *= random_chance(grow->stream, 0.5) ? 0.5 : -0.5;
    if (term->op == FAMILY_LOGABS || term->op == FAMILY_SQRTABS)
        shift *= slope;
    term->p0 = 0;
    if (style < PLAIN_ARGUMENT + SCALED_ARGUMENT)
        move_argument(term, (source_scale){0, scale.spread}, slope, 0);
    else
        move_argument(term, scale, slope, shift);
}

/* With reads_previous, its first source is the term before it. */
static family_term draw_term(const grower *grow, size_t position, bool reads_previous) {
    family_term term = {.op = draw_op(grow), .p0 = 1};
    term.a = reads_previous ? (uint32_t)(grow->terms.block.input_count + position - 1)
                            : draw_source(grow, position);
    if (family_is_unary(term.op))
        draw_argument(grow, &term);
    else /* a + a is the format's only linear term, and a·a its square */
        term.b = (term.op == FAMILY_ADD || term.op == FAMILY_MUL) &&
                         random_chance(grow->stream, REPEATS_SOURCE)
                     ? term.a
                     : draw_source(grow, position);
    fast_term_values(&term, &grow->terms.block, family_column(&grow->terms.block, position));
    return term;
}

/* Such a term would need a coefficient beyond float32, which spoils its whole formula. */
static bool is_too_small(const family_block *block, size_t position) {
    const double *values = family_column(block, position);
    bool any = false;
    for (size_t i = 0; i < block->rows; i++) {
        if (fabs(values[i]) * FLT_MAX > 1)
            return false;
        any |= values[i] != 0;
    }
    return any;
}

/* Appends a chain of `length` terms, judged by its last: the inner terms of a composition explain
 * nothing by themselves. */
static void append_best(grower *grow, size_t length, size_t draws, family_formula *formula) {
    size_t first = formula->count;
    double best = -INFINITY;
    for (size_t draw = 0; draw < draws; draw++) {
        family_term chain[2];
        double merit = 0;
        for (size_t i = 0; i < length; i++) {
            chain[i] = draw_term(grow, first + i, i > 0);
            merit -= grow->from->penalty * family_term_complexity(&chain[i]);
            merit -= is_too_small(&grow->terms.block, first + i) ? INFINITY : 0;
        }
        merit += span_gain(&grow->terms, family_column(&grow->terms.block, first + length - 1));
        if (draw > 0 && !(merit > best + TIE))
            continue;
        best = merit;
        for (size_t i = 0; i < length; i++)
            formula->terms[first + i] = chain[i];
    }
    for (; formula->count < first + length; formula->count++)
        span_take(&grow->terms, &formula->terms[formula->count], formula->count);
}

void grow_formula(job *work, const guide *from, random_stream *stream, size_t draws,
                  const family_formula *parent, family_formula *formula) {
    if (formula->count == from->terms)
        return;
    scratch_mark mark = scratch_top(work);
    grower grow = {.from = from, .stream = stream, .parent = parent};
    if (span_open(work, from, &grow.terms))
        for (size_t t = 0; t < formula->count; t++)
            span_take(&grow.terms, &formula->terms[t], t);
    while (formula->count < from->terms && job_ok(work)) {
        bool chain =
            from->hierarchical && formula->count + 2 <= from->terms && random_chance(stream, 0.5);
        append_best(&grow, chain ? 2 : 1, chain ? 2 * draws : draws, formula);
    }
    scratch_release(work, mark);
}
