/* Trees and families as one list of plain steps, with every protection and rounding spelt out. */
#ifndef BASIS_SYMBOLIC_VERIFY_PROGRAM_H
#define BASIS_SYMBOLIC_VERIFY_PROGRAM_H

#include "symbolic/verify/interval.h"
#include "symbolic/verify/subject.h"

/* The trees' operators, unprotected but for div, and two more. */
enum { STEP_CLAMP = TREE_OP_COUNT, STEP_FLOAT32 };

static inline bool is_transcendental(int op) {
    return (op >= TREE_LOG && op <= TREE_TANH) || (op >= TREE_POW && op <= TREE_LOG10);
}

/* Room for two formulas and their difference. */
enum { PROGRAM_VARIABLES = 2 * TREE_MAX_NODES, PROGRAM_STEPS = 4 * PROGRAM_VARIABLES + 1 };

enum { NO_STEP = -1 };

typedef struct instruction {
    int op, a, b;
    double number; /* a constant, a variable's position, the least divisor, or a clamp's limit */
} instruction;

/* No protection is reached while `step` stays within `allowed`. */
typedef struct protection {
    int step;
    interval allowed;
    bool keeps_from_zero; /* the step is the size of a value that may have either sign */
    bool unguarded;       /* beyond it, the formula has no value that a step could enclose */
} protection;

/* Equal steps are stored once, whichever way round their operands commute. */
typedef struct program {
    int count;
    size_t variables, protection_count;
    instruction steps[PROGRAM_STEPS];
    size_t features[PROGRAM_VARIABLES]; /* the input behind each variable */
    protection protections[2 * PROGRAM_VARIABLES];
} program;

/* Both return the step that holds the result. */
int program_step(program *code, int op, int a, int b, double number);
int program_add_formula(program *code, const subject *formula);

typedef enum arithmetic {
    AS_COMPUTED, /* the evaluator's: float64, libm and float32 */
    AS_REAL,     /* exact */
    AS_EITHER
} arithmetic;

/* Encloses the steps up to `last` over a box, which has an interval per variable. */
void program_enclose(const program *code, int last, arithmetic kind, const interval *box,
                     interval *values);

/* From those enclosures, slopes such that for any x and c in the box
 *     f(x) − f(c) ∈ Σ slopes[j] (x[j] − c[j]) ± noise,
 * where f is step `last`, and the noise, which is returned, covers the rounding of both values.
 * The workspace has an interval per step. */
double program_slopes(const program *code, int last, arithmetic kind, const interval *values,
                      interval *workspace, interval *slopes);
/* One slope of the exact formula, substituting forwards. That keeps an outer factor outside, where
 * substituting backwards keeps an inner one inside, so either may be the tighter. */
interval program_slope_in(const program *code, int last, size_t variable, const interval *values,
                          interval *workspace);

#endif
