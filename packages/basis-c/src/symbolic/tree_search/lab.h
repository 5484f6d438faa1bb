/* One task's means to evaluate sketches and fit their constants. */
#ifndef BASIS_TREE_SEARCH_LAB_H
#define BASIS_TREE_SEARCH_LAB_H

#include "kernels/kernels.h"
#include "symbolic/tree_search/sample.h"

enum { MAX_CONSTANTS = 63, SYSTEM_STEP = MAX_CONSTANTS + 1 };

/* Scaled losses below this are rounding errors, even for data that was stored as float32. */
#define EXACT_LOSS 1e-12

/* The Gauss-Newton system. With J the weighted derivatives by the constants and r the weighted
 * residuals, `gram` is the lower triangle of [J r]ᵀ[J r]. */
typedef struct normal_system {
    int count, parts[MAX_CONSTANTS];
    double loss, gram[SYSTEM_STEP][SYSTEM_STEP];
    double bar; /* a loss at which building is given up */
} normal_system;

typedef struct lab {
    job *work;
    const samples *data;
    const kernels *math;
    random_stream stream;
    double spent; /* work done, in units of about a nanosecond */

    /* For the current tile. A term's `value` lacks its coefficient, and its `inner` its factors as
     * well. A factor's `inner` is its sum, and `slope` the weighted derivative by that sum. */
    double value[MAX_PARTS][SAMPLE_TILE], inner[MAX_PARTS][SAMPLE_TILE],
        slope[MAX_PARTS][SAMPLE_TILE];
    double jacobian[SYSTEM_STEP * SAMPLE_TILE]; /* rows of [J r], a tile long */
    normal_system systems[2];
    double factor[SYSTEM_STEP][SYSTEM_STEP];
} lab;

/* In scratch memory. */
lab *lab_new(job *work, const samples *data, uint64_t seed);

static inline int draw_below(lab *l, int bound) {
    return (int)random_below(&l->stream, (uint64_t)bound);
}

static inline bool draw_chance(lab *l, double chance) {
    return random_uniform(&l->stream) <= chance;
}

static inline double draw_log_uniform(lab *l, double low, double high) {
    return low * pow(high / low, random_uniform(&l->stream));
}

/* The formula's values on the tile that starts at row `first`; NULL outside its domain. */
const double *evaluate_tile(lab *l, const sample *rows, const sketch *s, int first);
/* Lists the constants to fit; false if there are too many. */
bool system_open(normal_system *system, const sketch *s);
/* Evaluates and differentiates a tile, and adds it to the system. */
bool system_add_tile(lab *l, const sample *rows, const sketch *s, int first, normal_system *system);
bool system_build(lab *l, const sample *rows, const sketch *s, double bar, normal_system *system);
/* Whether the formula stays within what SYM1 can hold on these rows. Unless it is exact, it must
 * also have no pole among them, and no wild value at the probes. */
bool is_tame(lab *l, const sample *rows, const sketch *s);

/* L·Lᵀ = JᵀJ + damping·diag(JᵀJ), into the lab's `factor`. */
void system_factor(lab *l, const normal_system *system, double damping);
/* Replace a vector v by L⁻¹v, and by (L·Lᵀ)⁻¹v. */
void system_solve_lower(const lab *l, int count, double *vector);
void system_solve(const lab *l, int count, double *vector);
/* By the normal equations, for a few columns of one tile. */
void least_squares(lab *l, const double *const *columns, int count, const double *target, int rows,
                   double *solution);
/* Fits until a step gains less than this share, and sets the loss: infinite after a failure. */
void fit_constants(lab *l, const sample *rows, sketch *s, int steps, double least_gain);
/* Continues from nearly fitted constants, to full precision if the steps allow. */
void fit_closely(lab *l, const sample *rows, sketch *s, int steps);
/* Fits only the outermost coefficients. */
void fit_coefficients(lab *l, const sample *rows, sketch *s);

/* Twice the negative log-likelihood per row, up to a constant. */
double misfit(sample_loss kind, double loss);
bool is_exact(sample_loss kind, double loss);

#endif
