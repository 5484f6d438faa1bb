#include "symbolic/family_search/fragility.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/kernels.h"
#include "symbolic/family_search/span.h"

static const double PEAK_SQUARE = 16, FRAGILE_PEAK = 0.3, LONE_ROW = 0.3;
/* A divisor is near zero below this share of its mean size. */
static const double NEAR_ZERO = 0.03;
/* Shares of the loss. A pole has no bound on new rows, while a peak has the bounds of its inputs.
 */
static const double POLE_PRICE = 0.25, PEAK_PRICE = 0.05;

/* Such a term is no wilder than its inputs, even if one is a rare flag. */
static bool is_linear(const family_term *term, size_t inputs) {
    return term->op <= FAMILY_SUB && term->a < inputs && term->b < inputs;
}

static bool has_pole(const term_span *terms, const family_term *term) {
    if (term->op != FAMILY_DIV)
        return false;
    const double *divisor = family_source(&terms->block, term->b), *roots = terms->roots;
    double low = INFINITY, high = -INFINITY, size = 0;
    for (size_t i = 0; i < terms->block.rows; i++) {
        low = divisor[i] < low ? divisor[i] : low;
        high = divisor[i] > high ? divisor[i] : high;
        size += roots[i] * roots[i] * fabs(divisor[i]);
    }
    return fmax(low, -high) < NEAR_ZERO * size;
}

/* Extends the span by each term. A term's dual has a product of 1 with it and of 0 with the others,
 * and so lies along u. That of a term which adds nothing stays 0. */
static void find_duals(term_span *terms, const family_formula *formula, double *duals) {
    const kernels *ops = kernels_f64();
    size_t rows = terms->block.rows;
    for (size_t t = 0; t < formula->count; t++) {
        double length = span_take(terms, &formula->terms[t], t), weighted[GUIDE_ROWS];
        if (length == 0)
            continue;
        const double *values = family_column(&terms->block, t);
        double *own = duals + t * GUIDE_ROWS;
        ops->add_scaled(own, 1 / length, terms->basis + (terms->rank - 1) * GUIDE_ROWS, rows);
        for (size_t i = 0; i < rows; i++)
            weighted[i] = (values[i] - values[0]) * terms->roots[i];
        for (double *dual = duals; dual < own; dual += GUIDE_ROWS)
            ops->add_scaled(dual, -ops->dot(dual, weighted, rows), own, rows);
    }
}

static double term_fragility(const term_span *terms, const double *targets, const double *dual,
                             bool pole, double loss) {
    const double *roots = terms->roots;
    size_t rows = terms->block.rows;
    double whole = kernels_f64()->dot(dual, dual, rows), coefficient = 0, rest = 0, overlap = 0;
    double top = 0;
    for (size_t i = 0; i < rows; i++) {
        top = dual[i] * dual[i] > top ? dual[i] * dual[i] : top;
        coefficient += dual[i] * roots[i] * targets[i];
        if (dual[i] * dual[i] <= PEAK_SQUARE * whole * roots[i] * roots[i]) {
            rest += dual[i] * dual[i];
            overlap += dual[i] * terms->residual[i];
        }
    }
    if (!pole && !(rest < (1 - FRAGILE_PEAK) * whole))
        return 0;
    /* By themselves, the other rows would ask for coefficient + overlap·whole / rest. Beside a
     * lone row they must also gain enough for their agreement to be more than chance. */
    double gain = coefficient * coefficient / whole;
    bool doubted = fabs(overlap) * whole > fabs(coefficient) * rest / 2 ||
                   (top > LONE_ROW * whole && gain * rest < PEAK_PRICE * loss * whole);
    return (pole ? POLE_PRICE : PEAK_PRICE) * loss + (doubted ? gain : 0);
}

typedef struct assessment {
    const guide *from;
    family_formula *formulas;
} assessment;

static void assess_one(job *worker, void *context, size_t index) {
    const assessment *run = context;
    family_formula *formula = &run->formulas[index];
    double *duals = scratch_doubles(worker, formula->count, GUIDE_ROWS);
    term_span terms;
    if (!span_open(worker, run->from, &terms))
        return;
    find_duals(&terms, formula, duals);
    formula->fragility = 0;
    for (size_t t = 0; t < formula->count; t++)
        if (!is_linear(&formula->terms[t], terms.block.input_count))
            formula->fragility +=
                term_fragility(&terms, run->from->sample.targets, duals + t * GUIDE_ROWS,
                               has_pole(&terms, &formula->terms[t]), formula->valid_loss);
}

void assess_fragility(job *work, const guide *from, family_formula *formulas, size_t count) {
    double flops =
        (double)count * (double)(from->sample.count * from->terms * (50 + 4 * from->terms));
    parallel_for(work, count, flops, assess_one, &(assessment){from, formulas});
}

static void mark_unbounded(job *work, const guide *from, const family_formula *formula,
                           bool *unbounded) {
    term_span terms;
    if (!span_open(work, from, &terms))
        return;
    size_t inputs = terms.block.input_count;
    for (size_t t = 0; t < formula->count; t++) {
        const family_term *term = &formula->terms[t];
        span_take(&terms, term, t);
        bool inherits = (term->a >= inputs && unbounded[term->a - inputs]) ||
                        (term->b >= inputs && unbounded[term->b - inputs]);
        bool passes_on = !family_is_unary(term->op) || term->op == FAMILY_SQRTABS;
        unbounded[t] = has_pole(&terms, term) || (inherits && passes_on);
    }
}

bool silence_poles(job *work, const guide *from, const family_rows *training,
                   family_formula *formula) {
    bool unbounded[FAMILY_MAX_TERMS] = {0}, changed = false;
    double allowed = (1 + POLE_PRICE) * formula->train_loss;
    scratch_mark mark = scratch_top(work);
    mark_unbounded(work, from, formula, unbounded);
    scratch_release(work, mark);
    for (size_t t = 0; t < formula->count && job_ok(work); t++) {
        if (!unbounded[t])
            continue;
        family_formula trial = *formula;
        trial.silent |= 1u << t;
        readout_fit(work, training, NULL, from->ridge, &trial);
        if (job_ok(work) && trial.train_loss <= allowed)
            *formula = trial, changed = true;
    }
    return changed;
}
