#include "symbolic/family_search/newton.h"

#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/problem/strategy.h"

/* Of a term's argument in one step, in root mean square. */
static const double LONGEST_MOVE = 1;
/* A step that leaves more than this share of the loss is the last. */
static const double SLOW_DESCENT = 0.8;

/* A step costs the square of its constants, and the newest terms have the roughest. */
enum { DESCENDING_TERMS = 6 };

/* Multiplies `adjoint` by the derivative of a unary term by its argument. */
static void through_curve(const family_term *term, const family_block *tile, const double *values,
                          double *adjoint) {
    const double *a = family_source(tile, term->a);
    double wave[FAMILY_TILE];
    if (term->op == FAMILY_SIN || term->op == FAMILY_COS) {
        family_term other = *term;
        other.op = term->op == FAMILY_SIN ? FAMILY_COS : FAMILY_SIN;
        fast_term_values(&other, tile, wave);
    }
    for (size_t i = 0; i < tile->rows; i++) {
        double z = a[i] * term->p0 + term->p1;
        switch (term->op) {
        case FAMILY_SIN:
            adjoint[i] *= wave[i];
            break;
        case FAMILY_COS:
            adjoint[i] *= -wave[i];
            break;
        case FAMILY_TANH:
            adjoint[i] *= 1 - values[i] * values[i];
            break;
        case FAMILY_LOGABS:
            adjoint[i] /= copysign(fabs(z) + FAMILY_GUARD, z);
            break;
        case FAMILY_SQRTABS:
            adjoint[i] *= z == 0 ? 0 : values[i] / (2 * z);
            break;
        default:
            adjoint[i] *= fabs(z) < FAMILY_EXP_LIMIT ? values[i] : 0;
        }
    }
}

/* The derivative by source a or b: of a binary term, or of a unary term's argument. */
static double source_derivative(const family_term *term, bool by_b, double a, double b) {
    switch (term->op) {
    case FAMILY_ADD:
        return 1;
    case FAMILY_SUB:
        return by_b ? -1 : 1;
    case FAMILY_MUL:
        return by_b ? a : b;
    case FAMILY_DIV:
        return !by_b                    ? 1 / guarded_divisor(b, FAMILY_GUARD)
               : fabs(b) < FAMILY_GUARD ? 0
                                        : -a / (b * b);
    default:
        return term->p0;
    }
}

static void pass_to_sources(const family_term *term, const family_block *tile,
                            const double *adjoint, double *adjoints) {
    const double *a = family_source(tile, term->a), *b = family_source(tile, term->b);
    for (int by_b = 0; by_b < 2; by_b++) {
        size_t source = by_b ? term->b : term->a;
        if (source < tile->input_count)
            continue;
        double *sum = adjoints + (source - tile->input_count) * FAMILY_TILE;
        for (size_t i = 0; i < tile->rows; i++)
            sum[i] += adjoint[i] * source_derivative(term, by_b, a[i], b[i]);
    }
}

void newton_derivatives(const linearised *model, const family_block *tile, double *adjoints) {
    const family_formula *formula = &model->at;
    for (size_t t = 0; t < formula->count; t++)
        for (size_t i = 0; i < tile->rows; i++)
            adjoints[t * FAMILY_TILE + i] = formula->terms[t].coefficient;
    for (size_t t = formula->count; t-- > 0;) {
        const family_term *term = &formula->terms[t];
        double *adjoint = adjoints + t * FAMILY_TILE;
        if (family_is_unary(term->op))
            through_curve(term, tile, family_column(tile, t), adjoint);
        pass_to_sources(term, tile, adjoint, adjoints);
        if (model->shift_column[t])
            memcpy(family_column(tile, model->shift_column[t]), adjoint,
                   tile->rows * sizeof *adjoint);
        const double *a = family_source(tile, term->a);
        const source_scale scale = model->scales[t];
        double *slopes = family_column(tile, model->slope_column[t]);
        for (size_t i = 0; model->slope_column[t] && i < tile->rows; i++)
            slopes[i] = adjoint[i] * (a[i] - scale.mean) * (1 / scale.spread);
    }
}

/* Returns the number of columns before the target. */
static size_t choose_free_constants(linearised *model, size_t most_terms, bool keep_plain) {
    size_t columns = model->at.count;
    for (size_t t = model->at.count, freed = 0; t-- > 0;) {
        const family_term *term = &model->at.terms[t];
        bool moves = family_is_unary(term->op) && freed++ < most_terms;
        model->slope_column[t] = moves && !(keep_plain && term->p0 == 1) ? columns++ : 0;
        model->shift_column[t] = moves && !(keep_plain && term->p1 == 0) ? columns++ : 0;
        if (!model->shift_column[t]) /* the argument turns about 0 */
            model->scales[t] =
                (source_scale){0, hypot(model->scales[t].mean, model->scales[t].spread)};
    }
    return columns;
}

bool newton_linearise(job *work, const guide *from, const family_rows *rows,
                      const family_formula *formula, size_t most_terms, bool keep_plain,
                      linearised *model) {
    model->at = *formula;
    model->ridge = from->ridge;
    guide_scales(work, from, formula, model->scales);
    size_t target = choose_free_constants(model, most_terms, keep_plain);
    if (target == formula->count)
        return false;
    readout_fit(work, rows, NULL, from->ridge, &model->at);
    if (model->at.train_loss == UNUSABLE_LOSS)
        return false;
    accumulator sums = accumulator_new(work, target + 1);
    double *adjoints = scratch_uninitialised(work, formula->count, FAMILY_TILE, sizeof *adjoints);
    for (size_t first = 0; first < rows->count && job_poll(work); first += FAMILY_TILE) {
        family_block tile = family_tile(rows, first, sums.tile);
        fill_terms(formula, NULL, first, &tile);
        newton_derivatives(model, &tile, adjoints);
        memcpy(family_column(&tile, target), rows->targets + first, tile.rows * sizeof(double));
        accumulator_add(&sums, rows->roots + first, tile.rows);
    }
    if (job_ok(work))
        model->factor = accumulator_finish(&sums);
    return job_ok(work);
}

bool newton_step(job *work, const linearised *model, double damping, family_formula *moved) {
    double solution[3 * FAMILY_MAX_TERMS];
    *moved = model->at;
    if (!factor_solve(work, &model->factor, model->ridge, moved->count, damping, solution))
        return false;
    for (size_t t = 0; t < moved->count; t++) {
        double slope = model->slope_column[t] ? solution[model->slope_column[t]] : 0;
        double shift = model->shift_column[t] ? solution[model->shift_column[t]] : 0;
        double length = hypot(slope, shift),
               share = length > LONGEST_MOVE ? LONGEST_MOVE / length : 1;
        if (length > 0)
            move_argument(&moved->terms[t], model->scales[t], share * slope, share * shift);
    }
    return true;
}

void newton_descend(job *work, const guide *from, bool keep_plain, size_t steps,
                    family_formula *formula) {
    static const double DAMPINGS[] = {1e-8, 1e-3, 0.3};
    scratch_mark mark = scratch_top(work);
    linearised model;
    family_formula moved;
    while (steps-- > 0 && newton_linearise(work, from, &from->sample, formula, DESCENDING_TERMS,
                                           keep_plain, &model)) {
        double before = model.at.train_loss, after = before;
        for (size_t i = 0; i < COUNT_OF(DAMPINGS) && after >= before; i++)
            if (newton_step(work, &model, DAMPINGS[i], &moved)) {
                readout_fit(work, &from->sample, NULL, from->ridge, &moved);
                after = moved.train_loss;
            }
        scratch_release(work, mark);
        if (after < before)
            *formula = moved;
        if (after >= SLOW_DESCENT * before)
            break;
    }
    scratch_release(work, mark);
}
