/* The formulas that SYM2 stores, a bias plus weighted terms, and their exact evaluation. */
#ifndef BASIS_SYMBOLIC_MODEL_FAMILY_H
#define BASIS_SYMBOLIC_MODEL_FAMILY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/numbers.h"

/* Payloads store these numbers. */
typedef enum family_op {
    FAMILY_ADD,
    FAMILY_SUB,
    FAMILY_MUL,
    FAMILY_DIV,
    FAMILY_SIN,
    FAMILY_COS,
    FAMILY_TANH,
    FAMILY_LOGABS,
    FAMILY_SQRTABS,
    FAMILY_EXPCLAMP,
    FAMILY_OP_COUNT
} family_op;

enum { FAMILY_MAX_TERMS = 32, FAMILY_MAX_ARCHIVE = 128 };
enum { FAMILY_MAX_CONSTANTS = 3 * FAMILY_MAX_TERMS + 1 };

#define FAMILY_GUARD 1e-6    /* the least divisor, and what logabs adds */
#define FAMILY_EXP_LIMIT 6.0 /* of expclamp's argument */

extern const char *const FAMILY_OP_NAMES[FAMILY_OP_COUNT];

/* A source below the number of inputs is that input; the earlier terms follow.
 * A binary term has p0 = 1 and p1 = 0. A unary one is a curve of a·p0 + p1, and has b = 0. */
typedef struct family_term {
    uint32_t a, b;
    family_op op;
    double p0, p1, coefficient; /* each exact in float32 */
} family_term;

typedef struct family_formula {
    size_t count;
    double bias, train_loss, valid_loss, complexity, objective, generation;
    double fragility; /* what a search adds to the objective when it ranks; never stored */
    uint32_t silent;  /* a bit per term whose coefficient a fit must leave at 0; never stored */
    family_term terms[FAMILY_MAX_TERMS];
} family_formula;

static inline bool family_is_unary(family_op op) {
    return op >= FAMILY_SIN;
}

double family_term_complexity(const family_term *term);
double family_complexity(const family_formula *formula);
/* Rounded as payloads require: the product first. */
double family_objective(const family_formula *formula, double penalty);

/* Marks the terms that a later one reads, if that one is itself needed. */
void family_mark_sources(const family_formula *formula, size_t inputs, bool *is_source);

typedef struct family_constant {
    enum { CONSTANT_BIAS, CONSTANT_COEFFICIENT, CONSTANT_P0, CONSTANT_P1 } role;
    size_t term;
    double value;
} family_constant;

/* The fitted ones: the bias, then term after term. Returns their number. */
size_t family_list_constants(const family_formula *formula, size_t inputs,
                             family_constant *constants);

/* Rows of inputs, and of the terms computed so far, column after column. */
typedef struct family_block {
    const double *inputs;
    size_t input_count, input_step, rows;
    double *terms;
    size_t term_step;
} family_block;

static inline double *family_column(const family_block *block, size_t term) {
    return block->terms + term * block->term_step;
}

static inline const double *family_source(const family_block *block, size_t source) {
    return source < block->input_count ? block->inputs + source * block->input_step
                                       : family_column(block, source - block->input_count);
}

/* A term's values, by libm, so that predictions do not depend on the instruction set. */
void family_term_values(const family_term *term, const family_block *block, double *values);
/* The bias plus the weighted terms of the block, unrounded. A term that is not finite makes the sum
 * so, whatever its coefficient. */
void family_sum(const family_formula *formula, const family_block *block, double *sums);
/* Both: every term, and then the sum. */
void family_evaluate(const family_formula *formula, const family_block *block, double *sums);

#endif
