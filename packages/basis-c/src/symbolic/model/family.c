#include "symbolic/model/family.h"

#include "symbolic/model/tree.h"

const char *const FAMILY_OP_NAMES[FAMILY_OP_COUNT] = {
    "add", "sub", "mul", "div", "sin", "cos", "tanh", "logabs", "sqrtabs", "expclamp"};

double family_term_complexity(const family_term *term) {
    return family_is_unary(term->op) ? 3 + (fabs(term->p0 - 1) > 1e-6) + (fabs(term->p1) > 1e-6)
                                     : 2;
}

double family_complexity(const family_formula *formula) {
    double total = 1;
    for (size_t t = 0; t < formula->count; t++)
        total += family_term_complexity(&formula->terms[t]);
    return total;
}

double family_objective(const family_formula *formula, double penalty) {
    volatile double cost = penalty * formula->complexity; /* never fused, whatever the flags */
    return formula->valid_loss + cost;
}

void family_mark_sources(const family_formula *formula, size_t inputs, bool *is_source) {
    for (size_t t = formula->count; t-- > 0;) {
        const family_term *term = &formula->terms[t];
        if (term->coefficient == 0 && !is_source[t])
            continue;
        if (term->a >= inputs)
            is_source[term->a - inputs] = true;
        if (term->b >= inputs)
            is_source[term->b - inputs] = true;
    }
}

/* A logarithm's or a root's p0, and an exponential's p1, only repeat the bias or the coefficient.
 */
size_t family_list_constants(const family_formula *formula, size_t inputs,
                             family_constant *constants) {
    bool is_source[FAMILY_MAX_TERMS] = {0};
    family_mark_sources(formula, inputs, is_source);
    size_t count = 0;
    constants[count++] = (family_constant){CONSTANT_BIAS, 0, formula->bias};
    for (size_t t = 0; t < formula->count; t++) {
        const family_term *term = &formula->terms[t];
        if (term->coefficient != 0)
            constants[count++] = (family_constant){CONSTANT_COEFFICIENT, t, term->coefficient};
        else if (!is_source[t])
            continue;
        if (term->p0 != 1 && term->op != FAMILY_LOGABS && term->op != FAMILY_SQRTABS)
            constants[count++] = (family_constant){CONSTANT_P0, t, term->p0};
        if (term->p1 != 0 && term->op != FAMILY_EXPCLAMP)
            constants[count++] = (family_constant){CONSTANT_P1, t, term->p1};
    }
    return count;
}

static double curve_value(family_op op, double z) {
    switch (op) {
    case FAMILY_SIN:
        return sin(z);
    case FAMILY_COS:
        return cos(z);
    case FAMILY_TANH:
        return tanh(z);
    case FAMILY_LOGABS:
        return log(fabs(z) + FAMILY_GUARD);
    case FAMILY_SQRTABS:
        return sqrt(fabs(z));
    default:
        return exp(fabs(z) > FAMILY_EXP_LIMIT ? copysign(FAMILY_EXP_LIMIT, z) : z);
    }
}

void family_term_values(const family_term *term, const family_block *block, double *values) {
    const double *a = family_source(block, term->a), *b = family_source(block, term->b);
    size_t rows = block->rows;
    switch (term->op) {
    case FAMILY_ADD:
        for (size_t i = 0; i < rows; i++)
            values[i] = a[i] + b[i];
        break;
    case FAMILY_SUB:
        for (size_t i = 0; i < rows; i++)
            values[i] = a[i] - b[i];
        break;
    case FAMILY_MUL:
        for (size_t i = 0; i < rows; i++)
            values[i] = a[i] * b[i];
        break;
    case FAMILY_DIV:
        for (size_t i = 0; i < rows; i++)
            values[i] = a[i] / guarded_divisor(b[i], FAMILY_GUARD);
        break;
    default:
        for (size_t i = 0; i < rows; i++)
            values[i] = curve_value(term->op, a[i] * term->p0 + term->p1);
    }
}

void family_sum(const family_formula *formula, const family_block *block, double *sums) {
    for (size_t i = 0; i < block->rows; i++)
        sums[i] = formula->bias;
    for (size_t t = 0; t < formula->count; t++) {
        const double *values = family_column(block, t), coefficient = formula->terms[t].coefficient;
        for (size_t i = 0; i < block->rows; i++)
            sums[i] += coefficient * values[i];
    }
}

void family_evaluate(const family_formula *formula, const family_block *block, double *sums) {
    for (size_t t = 0; t < formula->count; t++)
        family_term_values(&formula->terms[t], block, family_column(block, t));
    family_sum(formula, block, sums);
}
